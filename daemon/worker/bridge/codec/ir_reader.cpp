// FunctionReader's building of a body: instructions and debug records.
#include "daemon/worker/bridge/codec/ir_reader.hpp"

#include "daemon/worker/bridge/internals/function_state.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace ltod {
namespace {

template <typename T> SmallVector<T, 16> read_list(Cursor &in) {
  SmallVector<T, 16> values(in.count());
  for (T &value : values)
    value = static_cast<T>(in.number() - 1);
  return values;
}

// Blocks whose address is taken leave the function but live on.
void clear_body(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    instruction.dropDbgRecords();
    instruction.dropAllReferences();
  }
  for (BasicBlock &block : make_early_inc_range(function)) {
    if (block.hasAddressTaken()) {
      block.erase(block.begin(), block.end());
      block.removeFromParent();
    } else {
      block.eraseFromParent();
    }
  }
}

} // namespace

struct FunctionReader::Head {
  unsigned opcode;
  Type *type;
};

FunctionReader::FunctionReader(Function &function, Entities entities,
                               const Encoding &result, uint64_t first_new_group)
    : function_(function), context_(function.getContext()),
      entities_(std::move(entities)), definitions_(result.definitions),
      body_(result.body), order_(result.order),
      first_new_group_(first_new_group) {}

void FunctionReader::replace_body() {
  clear_body(function_);
  create_blocks();
  for (current_block_ = 0; current_block_ < blocks_.size(); current_block_++) {
    BasicBlock *block = blocks_[current_block_];
    do {
      current_ = instructions_.size();
      instructions_.push_back(instruction());
      instructions_.back()->insertInto(block, block->end());
    } while (!instructions_.back()->isTerminator());
  }
  size_t forward = later_.size();
  for (const LaterOperand &later : later_) {
    require(later.index < instructions_[later.user]->getNumOperands());
    instructions_[later.user]->setOperand(later.index,
                                          checked(instructions_, later.value));
  }

  current_ = 0;
  while (uint64_t step = body_.number()) {
    current_ += step - 1;
    Instruction *next = checked(instructions_, current_);
    next->getParent()->insertDbgRecordBefore(record(), next->getIterator());
  }
  require(later_.size() == forward);
  use_orders();
}

void FunctionReader::create_blocks() {
  blocks_.resize(body_.count());
  while (Value *address = constant(body_))
    checked(blocks_, body_.number()) =
        expect<BlockAddress>(address)->getBasicBlock();
  function_.renumberBlocks();
  for (BasicBlock *&block : blocks_) {
    if (!block)
      block = BasicBlock::Create(context_);
    require(!block->getParent());
    block->insertInto(&function_);
  }
}

Instruction *FunctionReader::instruction() {
  uint64_t first = body_.number();
  Head head = {static_cast<unsigned>(first >> HEAD_FLAG_BITS), type(body_)};
  uint64_t flags = body_.number();
  uint64_t data = body_.number();
  operands_.resize(body_.count());
  for (size_t i = 0; i < operands_.size(); i++)
    operands_[i] = operand(i);

  Instruction *made = create(head);
  internals::setRawFields(*made, flags, data);
  if (made->isAtomic())
    setAtomicSyncScopeID(made, body_.number());
  if (first & HAS_LOCATION)
    made->setDebugLoc(expect<DILocation>(node(body_)));
  if (first & HAS_ATTACHMENTS)
    attachments(*made);
  return made;
}

Value *FunctionReader::operand(size_t index) {
  uint64_t number = body_.number();
  uint64_t value = number >> OPERAND_TAG_BITS;
  switch (number & ((1U << OPERAND_TAG_BITS) - 1)) {
  case OPERAND_EARLIER:
    return checked(instructions_, current_ - value);
  case OPERAND_LATER: {
    Type *expected = type(body_);
    if (current_ + value < instructions_.size())
      return instructions_[current_ + value]; // Debug records come last.
    later_.push_back({current_, index, current_ + value});
    return PoisonValue::get(expected);
  }
  case OPERAND_CONSTANT:
    require(value);
    return constant_at(value);
  case OPERAND_BLOCK:
    return checked(blocks_, moved_by(current_block_, value));
  case OPERAND_ARGUMENT:
    require(value < function_.arg_size());
    return function_.getArg(value);
  case OPERAND_METADATA:
    return MetadataAsValue::get(context_, expect<Metadata>(node(body_)));
  default:
    malformed_result();
  }
}

// An operand that a debug record can hold.
Value *FunctionReader::value_at(size_t index) {
  Value *value = operand(index);
  require(!isa<BasicBlock, MetadataAsValue, InlineAsm>(value));
  return value;
}

// Flags, predicates and alignments given here give way to the raw fields.
Instruction *FunctionReader::create(const Head &head) {
  auto at = [&](size_t index) { return checked(operands_, index); };
  auto vector = [&](size_t index) {
    expect<VectorType>(at(index)->getType());
    return at(index);
  };
  auto path = [&] {
    SmallVector<unsigned, 16> indices = read_list<unsigned>(body_);
    require(ExtractValueInst::getIndexedType(at(0)->getType(), indices));
    return indices;
  };
  if (Instruction::isCast(head.opcode))
    return CastInst::Create(static_cast<Instruction::CastOps>(head.opcode),
                            at(0), head.type);
  if (Instruction::isBinaryOp(head.opcode))
    return BinaryOperator::Create(
        static_cast<Instruction::BinaryOps>(head.opcode), at(0), at(1));
  if (Instruction::isTerminator(head.opcode))
    return create_terminator(head);
  switch (head.opcode) {
  case Instruction::Call:
    return create_call(head);
  case Instruction::ICmp:
    return new ICmpInst(CmpInst::ICMP_EQ, at(0), at(1));
  case Instruction::FCmp:
    return new FCmpInst(CmpInst::FCMP_OEQ, at(0), at(1));
  case Instruction::PHI: {
    PHINode *phi = PHINode::Create(head.type, operands_.size());
    for (Value *value : operands_)
      phi->addIncoming(value, expect<BasicBlock>(operand(0)));
    return phi;
  }
  case Instruction::Select:
    return SelectInst::Create(at(0), at(1), at(2));
  case Instruction::FNeg:
    return UnaryOperator::CreateFNeg(at(0));
  case Instruction::Freeze:
    return new FreezeInst(at(0));
  case Instruction::VAArg:
    return new VAArgInst(at(0), head.type);
  case Instruction::ExtractElement:
    return ExtractElementInst::Create(vector(0), at(1));
  case Instruction::InsertElement:
    return InsertElementInst::Create(at(0), at(1), at(2));
  case Instruction::ShuffleVector: {
    SmallVector<int, 16> mask = read_list<int>(body_);
    require(!mask.empty() &&
            ShuffleVectorInst::isValidOperands(at(0), at(1), mask));
    return new ShuffleVectorInst(at(0), at(1), mask);
  }
  case Instruction::ExtractValue:
    return ExtractValueInst::Create(at(0), path());
  case Instruction::InsertValue:
    return InsertValueInst::Create(at(0), at(1), path());
  case Instruction::LandingPad: {
    LandingPadInst *pad = LandingPadInst::Create(head.type, operands_.size());
    for (Value *clause : operands_)
      pad->addClause(expect<Constant>(clause));
    return pad;
  }
  default:
    return create_memory_access(head);
  }
}

Instruction *FunctionReader::create_memory_access(const Head &head) {
  auto at = [&](size_t index) { return checked(operands_, index); };
  constexpr AtomicOrdering order = AtomicOrdering::SequentiallyConsistent;
  switch (head.opcode) {
  case Instruction::Load:
    return new LoadInst(head.type, at(0), "", false, Align());
  case Instruction::Store:
    return new StoreInst(at(0), at(1), false, Align());
  case Instruction::GetElementPtr: {
    Value *base = at(0);
    Type *source = type(body_);
    ArrayRef<Value *> indices = ArrayRef(operands_).drop_front();
    require(GetElementPtrInst::getIndexedType(source, indices));
    return GetElementPtrInst::Create(source, base, indices);
  }
  case Instruction::Alloca:
    return new AllocaInst(type(body_),
                          expect<PointerType>(head.type)->getAddressSpace(),
                          at(0), Align());
  case Instruction::Fence:
    return new FenceInst(context_, order);
  case Instruction::AtomicCmpXchg:
    return new AtomicCmpXchgInst(at(0), at(1), at(2), Align(), order, order,
                                 SyncScope::System);
  case Instruction::AtomicRMW:
    return new AtomicRMWInst(AtomicRMWInst::Xchg, at(0), at(1), Align(), order,
                             SyncScope::System);
  default:
    malformed_result();
  }
}

Instruction *FunctionReader::create_terminator(const Head &head) {
  auto at = [&](size_t index) { return checked(operands_, index); };
  auto block = [&](size_t index) { return expect<BasicBlock>(at(index)); };
  size_t count = operands_.size();
  switch (head.opcode) {
  case Instruction::Br:
    return count == 1 ? BranchInst::Create(block(0))
                      : BranchInst::Create(block(2), block(1), at(0));
  case Instruction::Ret:
    return ReturnInst::Create(context_, count ? at(0) : nullptr);
  case Instruction::Switch: {
    SwitchInst *choice = SwitchInst::Create(at(0), block(1), count);
    for (size_t i = 2; i < count; i++)
      choice->addCase(expect<ConstantInt>(constant(body_)), block(i));
    return choice;
  }
  case Instruction::IndirectBr: {
    IndirectBrInst *jump = IndirectBrInst::Create(at(0), count);
    for (size_t i = 1; i < count; i++)
      jump->addDestination(block(i));
    return jump;
  }
  case Instruction::Resume:
    return ResumeInst::Create(at(0));
  case Instruction::Unreachable:
    return new UnreachableInst(context_);
  case Instruction::Invoke:
  case Instruction::CallBr:
    return create_call(head);
  default:
    malformed_result();
  }
}

// The operands are the arguments, the bundles, the successors and the callee.
Instruction *FunctionReader::create_call(const Head &head) {
  auto *signature = expect<FunctionType>(type(body_));
  AttributeList list = attributes(body_);
  SmallVector<std::pair<StringRef, size_t>, 2> tags(body_.count());
  for (auto &[tag, size] : tags) {
    tag = body_.text();
    size = body_.number();
  }
  ArrayRef<Value *> rest = operands_;
  auto take = [&](size_t count) {
    require(count <= rest.size());
    ArrayRef<Value *> taken = rest.take_back(count);
    rest = rest.drop_back(count);
    return taken;
  };
  Value *callee = take(1).front();
  SmallVector<BasicBlock *, 2> targets;
  if (head.opcode != Instruction::Call)
    for (Value *target :
         take(head.opcode == Instruction::Invoke ? 2 : body_.number() + 1))
      targets.push_back(expect<BasicBlock>(target));
  SmallVector<OperandBundleDef, 0> bundles;
  for (auto [tag, size] : reverse(tags))
    bundles.insert(bundles.begin(), OperandBundleDef(tag.str(), take(size)));

  CallBase *call = nullptr;
  if (head.opcode == Instruction::Call)
    call = CallInst::Create(signature, callee, rest, bundles);
  else if (head.opcode == Instruction::Invoke)
    call = InvokeInst::Create(signature, callee, targets[0], targets[1], rest,
                              bundles);
  else
    call = CallBrInst::Create(signature, callee, checked(targets, 0),
                              ArrayRef(targets).drop_front(), rest, bundles);
  call->setAttributes(list);
  return call;
}

void FunctionReader::attachments(Instruction &instruction) {
  for (size_t left = body_.count(); left; left--) {
    auto kind = static_cast<unsigned>(body_.number());
    if (kind > LAST_FIXED_KIND)
      kind = context_.getMDKindID(body_.text());
    require(kind != LLVMContext::MD_dbg && kind != LLVMContext::MD_DIAssignID);
    instruction.setMetadata(kind, expect<MDNode>(node(body_)));
  }
}

DbgRecord *FunctionReader::record() {
  auto *location = expect<DILocation>(node(body_));
  uint64_t kind = body_.number();
  Metadata *subject = node(body_);
  if (kind == RECORD_LABEL)
    return new DbgLabelRecord(expect<DILabel>(subject), DebugLoc(location));
  auto *expression = expect<DIExpression>(node(body_));
  return records_.emplace_back(new DbgVariableRecord(
      place(), expect<DILocalVariable>(subject), expression, location,
      static_cast<DbgVariableRecord::LocationType>(kind - 1)));
}

Metadata *FunctionReader::place() {
  uint64_t form = body_.number();
  if (form == PLACE_VALUE)
    return ValueAsMetadata::get(value_at(0));
  if (form == PLACE_NODE)
    return node(body_);
  SmallVector<ValueAsMetadata *, 4> values(body_.count());
  for (ValueAsMetadata *&value : values)
    value = ValueAsMetadata::get(value_at(0));
  return DIArgList::get(context_, values);
}

} // namespace ltod
