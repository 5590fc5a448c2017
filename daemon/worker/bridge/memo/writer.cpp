// FunctionWriter's walk over a body: instructions, debug records, use lists.
#include "daemon/worker/bridge/memo/writer.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <numeric>

using namespace llvm;

namespace ltod {
namespace {

uint64_t tagged(OperandTag tag, uint64_t value) {
  return (value << OPERAND_TAG_BITS) | tag;
}

uint64_t signed_distance(unsigned from, unsigned to) {
  return to >= from ? uint64_t{to - from} * 2 : (uint64_t{from - to} * 2) - 1;
}

// Whether the call tells passes no more about its callee than the attributes.
bool is_plain_call(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee && callee->getCallingConv() == call.getCallingConv() &&
         (callee->isIntrinsic() || !call.hasOperandBundles());
}

// Writes the positions of `keys` from the greatest key to the least.
void write_ranking(Bytes &out, ArrayRef<uint64_t> keys) {
  SmallVector<unsigned, 16> positions(keys.size());
  std::iota(positions.begin(), positions.end(), 0);
  sort(positions, [&](unsigned a, unsigned b) { return keys[a] > keys[b]; });
  unsigned last = 0;
  for (unsigned position : positions) {
    out.number(signed_distance(last, position));
    last = position;
  }
}

} // namespace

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
  calls_itself_ = false;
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
  write_ranking(definitions_, entities_.atom_groups);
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

// An instruction's position goes into the field that LLVM compares to order two
// instructions of a block, where any rising numbers will do.
void FunctionWriter::number_locals(Function &function) {
  function_ = &function;
  block_positions_.resize(function.getMaxBlockNumber());
  unsigned blocks = 0;
  instruction_count_ = 0;
  for (BasicBlock &block : function) {
    block_positions_[block.getNumber()] = blocks++;
    for (Instruction &instruction : block)
      instruction.Order = instruction_count_++;
  }
  body_.number(blocks);
}

void FunctionWriter::add_body(Function &function) {
  number_locals(function);
  taken_blocks(function);
  for (BasicBlock &block : function) {
    current_block_ = block_positions_[block.getNumber()];
    for (Instruction &next : block)
      instruction(next);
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
  current_ = instruction.Order;
  DILocation *location = instruction.getDebugLoc().get();
  bool has_attachments = instruction.hasMetadataOtherThanDebugLoc();
  body_.number((instruction.getOpcode() << HEAD_FLAG_BITS) |
               (location ? HAS_LOCATION : 0) |
               (has_attachments ? HAS_ATTACHMENTS : 0));
  type(body_, instruction.getType());
  // The two raw fields hold all flags, alignments, orderings and predicates.
  body_.numbers(instruction.SubclassOptionalData, instruction.SubclassData,
                instruction.getNumOperands());
  auto *call = dyn_cast<CallBase>(&instruction);
  for (Use &use : instruction.operands()) {
    if (call && call->isCallee(&use) && is_plain_call(*call))
      constant_operand(use.get());
    else
      operand(use.get());
  }
  details(instruction);
  if (location)
    node(body_, location);
  if (has_attachments)
    attachments(instruction);
}

void FunctionWriter::operand(Value *value) {
  if (auto *other = dyn_cast<Instruction>(value)) {
    if (other->Order < current_)
      return body_.number(tagged(OPERAND_EARLIER, current_ - other->Order));
    body_.number(tagged(OPERAND_LATER, other->Order - current_));
    type(body_, other->getType());
  } else if (auto *block = dyn_cast<BasicBlock>(value)) {
    unsigned position = block_positions_[block->getNumber()];
    body_.number(
        tagged(OPERAND_BLOCK, signed_distance(current_block_, position)));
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
  case Instruction::CleanupRet:
  case Instruction::CatchRet:
  case Instruction::CatchSwitch:
  case Instruction::CleanupPad:
  case Instruction::CatchPad:
    return refuse(); // Only Windows has these.
  default:
    return;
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
      body_.number(instruction.Order - current_ + 1);
      current_ = instruction.Order;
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

// Positions here count arguments, then blocks, then instructions.
void FunctionWriter::use_orders(Function &function) {
  unsigned position = 0;
  last_reordered_ = 0;
  for (Argument &argument : function.args())
    use_order(argument, ++position);
  for (BasicBlock &block : function)
    use_order(block, ++position);
  for (Instruction &instruction : instructions(function))
    use_order(instruction, ++position);
  order_.number(0);
}

// A list that was filled in order of the users starts with the last of them.
void FunctionWriter::use_order(Value &value, unsigned position) {
  if (value.use_empty() || value.hasOneUse())
    return;
  SmallVector<uint64_t, 16> keys;
  for (Use &use : value.uses()) {
    if (auto *user = dyn_cast<Instruction>(use.getUser()))
      keys.push_back((uint64_t{user->Order} << 32) |
                     static_cast<uint64_t>(&use - user->op_begin()));
  }
  if (is_sorted(keys, std::greater()))
    return;
  order_.number(position - last_reordered_);
  last_reordered_ = position;
  write_ranking(order_, keys);
}

} // namespace ltod
