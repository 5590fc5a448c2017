// FunctionWriter's walk over a body: instructions and debug records.
#include "daemon/worker/bridge/codec/ir_writer.hpp"

#include "daemon/worker/bridge/internals/function_state.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace ltod {
namespace {

uint64_t tagged(OperandTag tag, uint64_t value) {
  return (value << OPERAND_TAG_BITS) | tag;
}

// Whether the call tells passes no more about its callee than the attributes.
bool is_plain_call(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee && callee->getCallingConv() == call.getCallingConv() &&
         (callee->isIntrinsic() || !call.hasOperandBundles());
}

} // namespace

using internals::positionOf;

void FunctionWriter::clear_streams() {
  definitions_.clear();
  body_.clear();
  order_.clear();
  failed_ = false;
}

std::optional<Encoding> FunctionWriter::streams() const {
  if (failed_)
    return std::nullopt;
  return Encoding{definitions_.view(), body_.view(), order_.view()};
}

void FunctionWriter::begin_key(Function &function) {
  static const Entities none;
  clear_streams();
  is_key_ = true;
  calls_itself_ = branches_back_ = false;
  valued_callees_.clear();
  entities_ = none; // Copying keeps the capacity.
  references_.clear();
  line_references_.clear();
  group_references_.clear();
  globals_.clear();
  address_used_.clear();

  Bytes &out = definitions_;
  constant(out, &function);
  address_used_.clear();
  add_body(function);
  type(out, function.getFunctionType());
  attributes(out, function.getAttributes());
  out.numbers(function.getCallingConv(),
              function.shouldEmitDebugInfoForProfiling());
  constant(out,
           function.hasPersonalityFn() ? function.getPersonalityFn() : nullptr);
  node(out, function.getSubprogram());
  node(out, function.getMetadata(LLVMContext::MD_prof));
  if (function.hasGC())
    refuse();
}

std::optional<Encoding> FunctionWriter::finish_key() {
  ranking(definitions_, entities_.atom_groups);
  return streams();
}

void FunctionWriter::begin_result(uint64_t first_new_group) {
  clear_streams();
  is_key_ = false;
  key_entities_ = entities_;
  declared_.clear();
  first_new_group_ = first_new_group;
}

void FunctionWriter::add_constant(Value *value) {
  entities_.constants.push_back(value);
  references_[value] = entities_.constants.size();
}

std::optional<Encoding> FunctionWriter::finish_result() {
  std::swap(entities_, key_entities_);
  return streams();
}

void FunctionWriter::number_locals(Function &function) {
  function_ = &function;
  block_positions_.resize(function.getMaxBlockNumber());
  unsigned blocks = 0;
  instruction_count_ = 0;
  for (BasicBlock &block : function) {
    block_positions_[block.getNumber()] = blocks++;
    for (Instruction &instruction : block)
      internals::setPosition(instruction, instruction_count_++);
  }
  body_.number(blocks);
}

void FunctionWriter::add_body(Function &function) {
  use_counts_.clear();
  records_.clear();
  current_ = 0;
  number_locals(function);
  taken_blocks(function);
  for (BasicBlock &block : function) {
    current_block_ = block_positions_[block.getNumber()];
    for (Instruction &next : block) {
      instruction(next);
      current_++;
    }
  }
  records(function);
  use_orders(function);
}

void FunctionWriter::taken_blocks(Function &function) {
  for (BasicBlock &block : function) {
    if (!block.hasAddressTaken())
      continue;
    constant(body_, BlockAddress::lookup(&block));
    body_.number(block_positions_[block.getNumber()]);
  }
  body_.number(0);
}

void FunctionWriter::instruction(Instruction &instruction) {
  DILocation *location = instruction.getDebugLoc().get();
  bool has_attachments = instruction.hasMetadataOtherThanDebugLoc();
  body_.number((instruction.getOpcode() << HEAD_FLAG_BITS) |
               (location ? HAS_LOCATION : 0) |
               (has_attachments ? HAS_ATTACHMENTS : 0));
  type(body_, instruction.getType());
  body_.numbers(instruction.getRawSubclassOptionalData(),
                internals::rawDataOf(instruction),
                instruction.getNumOperands());
  auto *call = dyn_cast<CallBase>(&instruction);
  for (Use &use : instruction.operands()) {
    if (call && call->isCallee(&use) && is_plain_call(*call)) {
      constant_operand(use.get());
      if (is_key_ && !call->use_empty())
        valued_callees_.push_back(call->getCalledFunction());
    } else if (isa<Constant>(use) && use->hasUseList()) {
      if (isa<Function>(use))
        address_used_.insert(use.get());
      unsigned reference = constant_operand(use.get());
      use_counts_.resize(std::max<size_t>(use_counts_.size(), reference + 1));
      use_counts_[reference]++;
    } else {
      operand(use.get());
    }
  }
  details(instruction);
  if (location)
    node(body_, location);
  if (has_attachments)
    attachments(instruction);
}

void FunctionWriter::operand(Value *value) {
  if (auto *other = dyn_cast<Instruction>(value)) {
    unsigned position = positionOf(*other);
    if (position < current_)
      return body_.number(tagged(OPERAND_EARLIER, current_ - position));
    body_.number(tagged(OPERAND_LATER, position - current_));
    type(body_, other->getType());
  } else if (auto *block = dyn_cast<BasicBlock>(value)) {
    unsigned position = block_positions_[block->getNumber()];
    body_.number(
        tagged(OPERAND_BLOCK, distance_between(current_block_, position)));
  } else if (auto *argument = dyn_cast<Argument>(value)) {
    body_.number(tagged(OPERAND_ARGUMENT, argument->getArgNo()));
  } else if (auto *wrapped = dyn_cast<MetadataAsValue>(value)) {
    body_.number(OPERAND_METADATA);
    node(body_, wrapped->getMetadata());
  } else {
    if (isa<Function>(value))
      address_used_.insert(value);
    constant_operand(value);
  }
}

// Writes what an instruction holds beside its operands and raw fields.
void FunctionWriter::details(Instruction &instruction) {
  auto list = [&](auto values) {
    body_.number(values.size());
    for (auto value : values)
      body_.number(static_cast<unsigned>(value) + 1);
  };
  if (instruction.isTerminator())
    for (BasicBlock *next : successors(&instruction))
      branches_back_ |= position_of(*next) <= current_block_;
  switch (instruction.getOpcode()) {
  case Instruction::Load:
  case Instruction::Store:
  case Instruction::Fence:
  case Instruction::AtomicCmpXchg:
  case Instruction::AtomicRMW: {
    // Other scopes are numbered by the context.
    SyncScope::ID scope =
        getAtomicSyncScopeID(&instruction).value_or(SyncScope::System);
    if (scope != SyncScope::System && scope != SyncScope::SingleThread)
      refuse();
    if (instruction.isAtomic())
      body_.number(scope);
    return;
  }
  case Instruction::Call:
  case Instruction::Invoke:
  case Instruction::CallBr:
    return call_details(cast<CallBase>(instruction));
  case Instruction::GetElementPtr:
    return type(body_,
                cast<GetElementPtrInst>(instruction).getSourceElementType());
  case Instruction::Alloca:
    return type(body_, cast<AllocaInst>(instruction).getAllocatedType());
  case Instruction::PHI:
    for (BasicBlock *block : cast<PHINode>(instruction).blocks())
      operand(block);
    return;
  case Instruction::Switch:
    for (auto choice : cast<SwitchInst>(instruction).cases())
      constant(body_, choice.getCaseValue());
    return;
  case Instruction::ShuffleVector:
    return list(cast<ShuffleVectorInst>(instruction).getShuffleMask());
  case Instruction::ExtractValue:
    return list(cast<ExtractValueInst>(instruction).getIndices());
  case Instruction::InsertValue:
    return list(cast<InsertValueInst>(instruction).getIndices());
  case Instruction::Br:
  case Instruction::ExtractElement:
  case Instruction::FCmp:
  case Instruction::FNeg:
  case Instruction::Freeze:
  case Instruction::ICmp:
  case Instruction::IndirectBr:
  case Instruction::InsertElement:
  case Instruction::LandingPad:
  case Instruction::Resume:
  case Instruction::Ret:
  case Instruction::Select:
  case Instruction::Unreachable:
  case Instruction::VAArg:
    return;
  default:
    if (!instruction.isBinaryOp() && !instruction.isCast())
      refuse();
  }
}

void FunctionWriter::call_details(CallBase &call) {
  calls_itself_ |= call.getCalledOperand() == function_;
  type(body_, call.getFunctionType());
  attributes(body_, call.getAttributes());
  body_.number(call.getNumOperandBundles());
  for (unsigned i = 0; i < call.getNumOperandBundles(); i++) {
    OperandBundleUse bundle = call.getOperandBundleAt(i);
    body_.text(bundle.getTagName());
    body_.number(bundle.Inputs.size());
  }
  if (auto *jump = dyn_cast<CallBrInst>(&call))
    body_.number(jump->getNumIndirectDests());
}

void FunctionWriter::attachments(Instruction &instruction) {
  SmallVector<std::pair<unsigned, MDNode *>, 8> all;
  instruction.getAllMetadataOtherThanDebugLoc(all);
  body_.number(all.size());
  for (auto [kind, attached] : all) {
    body_.number(std::min(kind, LAST_FIXED_KIND + 1));
    if (kind > LAST_FIXED_KIND) {
      SmallVector<StringRef, 64> names;
      instruction.getContext().getMDKindNames(names);
      body_.text(names[kind]);
    }
    node(body_, attached);
  }
}

void FunctionWriter::records(Function &function) {
  current_ = 0;
  for (Instruction &instruction : instructions(function)) {
    if (!instruction.DebugMarker)
      continue;
    for (DbgRecord &next : instruction.getDbgRecordRange()) {
      body_.number(positionOf(instruction) - current_ + 1);
      current_ = positionOf(instruction);
      record(next);
    }
  }
  body_.number(0);
}

void FunctionWriter::record(DbgRecord &record) {
  node(body_, record.getDebugLoc().get());
  if (auto *label = dyn_cast<DbgLabelRecord>(&record)) {
    body_.number(RECORD_LABEL);
    return node(body_, label->getRawLabel());
  }
  auto &variable = cast<DbgVariableRecord>(record);
  records_.push_back(&variable);
  if (variable.isDbgAssign())
    refuse();
  body_.number(static_cast<unsigned>(variable.getType()) + 1);
  node(body_, variable.getRawVariable());
  node(body_, variable.getRawExpression());
  place(variable.getRawLocation());
}

void FunctionWriter::place(Metadata *place) {
  auto value = [&](ValueAsMetadata *wrapped) {
    auto *local = dyn_cast<Instruction>(wrapped->getValue());
    if (local && (!local->getParent() || local->getFunction() != function_))
      return refuse();
    operand(wrapped->getValue());
  };
  if (auto *single = dyn_cast_if_present<ValueAsMetadata>(place)) {
    body_.number(PLACE_VALUE);
    value(single);
  } else if (auto *list = dyn_cast_if_present<DIArgList>(place)) {
    body_.numbers(PLACE_LIST, list->getArgs().size());
    for_each(list->getArgs(), value);
  } else {
    body_.number(PLACE_NODE);
    node(body_, place);
  }
}

} // namespace ltod
