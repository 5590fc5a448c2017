// Rebuilds a MachineFunction from the format of code_format.h. The bytes are
// our own and the store has checked them, so this bounds what it reads but does
// not judge whether the instructions make sense.
#include "daemon/worker/bridge/code_format.h"

#include <llvm/CodeGen/MachineConstantPool.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineJumpTableInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetFrameLowering.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDwarf.h>

using namespace llvm;

// LLVM installs no header for this class. The linker checks the signature, and
// frame_answers() the effect.
namespace llvm {
class X86FrameLowering : public TargetFrameLowering {
public:
  void BuildCFI(MachineBasicBlock &block, MachineBasicBlock::iterator place,
                const DebugLoc &location, const MCCFIInstruction &step,
                MachineInstr::MIFlag flag) const;
};
} // namespace llvm

namespace ltod::code {
namespace {

void require(bool condition) {
  if (!condition)
    malformed_result();
}

class Reader {
public:
  Reader(span code, const Entities &entities, MachineFunction &machine)
      : in(code), entities(entities), machine(machine),
        context(machine.getFunction().getContext()),
        target(machine.getSubtarget()), nodes(ArrayRef(entities.nodes)) {
    append_range(lines, entities.lines);
    append_range(atoms, entities.atom_groups);
  }

  bool function() {
    frame();
    repeat([&] {
      blocks.push_back(machine.CreateMachineBasicBlock());
      machine.push_back(blocks.back());
    });
    constant_pool();
    jump_tables();
    for (MachineBasicBlock *each : blocks)
      block(*each);
    exceptions();
    repeat([&] { variable(); });
    SmallVector<int64_t, 16> answers;
    repeat([&] { answers.push_back(integer()); });
    require(in.at_end());
    return exact && answers == frame_answers(machine);
  }

private:
  Cursor in;
  bool exact = true; // LLVM has merged nothing that the original kept apart.
  const Entities &entities;
  MachineFunction &machine;
  LLVMContext &context;
  const TargetSubtargetInfo &target;
  SmallVector<Metadata *, 0> nodes;
  SmallVector<unsigned> lines = {0};
  SmallVector<uint64_t> atoms = {0};
  SmallVector<MachineBasicBlock *, 32> blocks;
  SmallVector<MCSymbol *, 16> labels;
  SmallVector<int, 16> slots;

  uint64_t number() { return in.number(); }

  int64_t integer() {
    uint64_t value = number();
    return static_cast<int64_t>(value & 1 ? ~(value >> 1) : value >> 1);
  }

  uint64_t below(uint64_t limit) {
    uint64_t value = number();
    require(value < limit);
    return value;
  }

  Align alignment() { return Align(uint64_t(1) << below(64)); }

  template <typename Each> void repeat(Each each) {
    for (size_t left = in.count(); left; left--)
      each();
  }

  template <typename T> T pick(ArrayRef<T> items) {
    return items[below(items.size())];
  }

  // Picks an item, where the next unused number asks for a new one.
  template <typename T, typename Make>
  T pick_or_make(SmallVectorImpl<T> &items, Make make) {
    size_t index = below(items.size() + 1);
    if (index == items.size())
      items.push_back(make());
    return items[index];
  }

  MachineBasicBlock *machine_block() { return pick(ArrayRef(blocks)); }

  template <typename T> T *symbol() {
    size_t reference = below(entities.constants.size() + 1);
    Value *value = reference ? entities.constants[reference - 1] : nullptr;
    require(!value || isa<T>(value));
    return dyn_cast_or_null<T>(value);
  }

  MCSymbol *label() {
    return pick_or_make(
        labels, [&] { return machine.getContext().createTempSymbol(); });
  }

  // The target notes this in private when it makes such an unwind step.
  void note_moving_stack_pointer() {
    MachineBasicBlock *scratch = machine.CreateMachineBasicBlock();
    machine.push_back(scratch);
    static_cast<const X86FrameLowering *>(target.getFrameLowering())
        ->BuildCFI(*scratch, scratch->end(), {},
                   MCCFIInstruction::createAdjustCfaOffset(nullptr, 0),
                   MachineInstr::NoFlags);
    scratch->eraseFromParent();
  }

  void frame() {
    MachineFrameInfo &info = machine.getFrameInfo();
    uint64_t flags = number();
    if (flags & FRAME_VARIABLE_SIZE)
      info.CreateVariableSizedObject(Align(1), nullptr);
    if (flags & FRAME_BASE_IS_CFA)
      note_moving_stack_pointer();
    info.setFrameAddressIsTaken(flags & FRAME_ADDRESS_TAKEN);
    info.setHasOpaqueSPAdjustment(flags & FRAME_OPAQUE_ADJUSTMENT);
    machine.setCallsEHReturn(flags & FRAME_CALLS_EH_RETURN);
    machine.setCallsUnwindInit(flags & FRAME_CALLS_UNWIND_INIT);
    info.setStackSize(number());
    info.ensureMaxAlignment(alignment());
    machine.setAlignment(alignment());
    machine.getProperties().resetIsSSA().setNoPHIs().setNoVRegs();
    machine.getRegInfo().freezeReservedRegs();
  }

  Type *type() {
    auto id = static_cast<Type::TypeID>(below(Type::ScalableVectorTyID));
    if (id <= Type::PPC_FP128TyID)
      return Type::getPrimitiveType(context, id);
    unsigned size = number();
    if (id == Type::FixedVectorTyID)
      return FixedVectorType::get(type(), size);
    if (id == Type::ArrayTyID)
      return ArrayType::get(type(), size);
    require(id == Type::IntegerTyID);
    return IntegerType::get(context, size);
  }

  Constant *bits(Type *type) {
    unsigned width = type->getPrimitiveSizeInBits();
    SmallVector<uint64_t, 2> words(APInt::getNumWords(width));
    for (uint64_t &word : words)
      word = number();
    if (type->isIntegerTy())
      return ConstantInt::get(context, APInt(width, words));
    return ConstantFP::get(
        context, APFloat(type->getFltSemantics(), APInt(width, words)));
  }

  Constant *elements(Type *type) {
    auto *vector = dyn_cast<FixedVectorType>(type);
    SmallVector<Constant *, 16> items(vector ? vector->getNumElements()
                                             : type->getArrayNumElements());
    for (Constant *&item : items)
      item = content(type->getContainedType(0));
    return vector ? ConstantVector::get(items)
                  : ConstantArray::get(cast<ArrayType>(type), items);
  }

  Constant *content(Type *type) {
    uint64_t tag = number();
    if (tag == CONSTANT_POISON)
      return PoisonValue::get(type);
    if (tag == CONSTANT_UNDEFINED)
      return UndefValue::get(type);
    if (tag == CONSTANT_ZERO)
      return Constant::getNullValue(type);
    bool scalar = type->getNumContainedTypes() == 0;
    require(tag == (scalar ? CONSTANT_BITS : CONSTANT_ELEMENTS));
    return scalar ? bits(type) : elements(type);
  }

  Constant *constant() { return content(type()); }

  void constant_pool() {
    unsigned next = 0;
    repeat([&] {
      Align align = alignment();
      exact &= machine.getConstantPool()->getConstantPoolIndex(constant(),
                                                               align) == next++;
    });
  }

  void jump_tables() {
    uint64_t kind = number();
    if (!kind)
      return;
    MachineJumpTableInfo *info = machine.getOrCreateJumpTableInfo(kind - 1);
    repeat([&] {
      std::vector<MachineBasicBlock *> targets;
      repeat([&] { targets.push_back(machine_block()); });
      if (targets.empty()) // An unused table keeps its number.
        info->RemoveJumpTable(info->createJumpTableIndex({nullptr}));
      else
        info->createJumpTableIndex(targets);
    });
  }

  Metadata *location() {
    unsigned line = pick(ArrayRef(lines));
    unsigned column = number();
    Metadata *scope = node();
    Metadata *inlined_at = node();
    bool implicit = number();
    uint64_t atom = pick_or_make(
        atoms, [&] { return context.incNextDILocationAtomGroup(); });
    uint8_t rank = number();
    return DILocation::get(context, line, column, scope, inlined_at, implicit,
                           atom, rank);
  }

  Metadata *expression() {
    SmallVector<uint64_t, 8> operations;
    repeat([&] { operations.push_back(number()); });
    return DIExpression::get(context, operations);
  }

  Metadata *node() {
    uint64_t tag = below(NODE_FIRST + nodes.size());
    if (tag == NODE_NONE)
      return nullptr;
    if (tag >= NODE_FIRST)
      return nodes[tag - NODE_FIRST];
    nodes.push_back(tag == NODE_LOCATION ? location() : expression());
    return nodes.back();
  }

  template <typename T> T *node_as() {
    Metadata *value = node();
    require(!value || isa<T>(value));
    return dyn_cast_or_null<T>(value);
  }

  MCCFIInstruction unwind_step() {
    using Step = MCCFIInstruction;
    switch (uint64_t operation = number()) {
    case Step::OpDefCfa:
    case Step::OpOffset: {
      unsigned base = number();
      return operation == Step::OpDefCfa
                 ? Step::cfiDefCfa(nullptr, base, integer())
                 : Step::createOffset(nullptr, base, integer());
    }
    case Step::OpDefCfaRegister:
      return Step::createDefCfaRegister(nullptr, number());
    case Step::OpRestore:
      return Step::createRestore(nullptr, number());
    case Step::OpDefCfaOffset:
      return Step::cfiDefCfaOffset(nullptr, integer());
    case Step::OpAdjustCfaOffset:
      return Step::createAdjustCfaOffset(nullptr, integer());
    case Step::OpGnuArgsSize:
      return Step::createGnuArgsSize(nullptr, integer());
    default:
      require(operation == Step::OpEscape);
      return Step::createEscape(nullptr, in.text());
    }
  }

  MachineOperand register_operand(uint64_t flags) {
    bool defines = flags & OPERAND_DEFINES;
    bool last_use = flags & OPERAND_LAST_USE;
    return MachineOperand::CreateReg(
        below(target.getRegisterInfo()->getNumRegs()), defines,
        flags & OPERAND_IMPLICIT, last_use && !defines, last_use && defines,
        flags & OPERAND_UNDEFINED);
  }

  MachineOperand address(uint64_t kind) {
    switch (kind) {
    case MachineOperand::MO_GlobalAddress:
      return MachineOperand::CreateGA(symbol<GlobalValue>(), 0);
    case MachineOperand::MO_ExternalSymbol:
      return MachineOperand::CreateES(
          machine.createExternalSymbolName(in.text()));
    case MachineOperand::MO_BlockAddress:
      return MachineOperand::CreateBA(symbol<BlockAddress>(), 0);
    case MachineOperand::MO_ConstantPoolIndex:
      return MachineOperand::CreateCPI(number(), 0);
    default:
      require(kind == MachineOperand::MO_JumpTableIndex);
      return MachineOperand::CreateJTI(number());
    }
  }

  MachineOperand address_operand(uint64_t kind) {
    unsigned relocation = number();
    int64_t offset = integer();
    MachineOperand value = address(kind);
    value.setTargetFlags(relocation);
    if (!value.isJTI())
      value.setOffset(offset);
    return value;
  }

  MachineOperand operand() {
    uint64_t kind = number();
    if (kind & OPERAND_REGISTER)
      return register_operand(kind);
    switch (kind) {
    case MachineOperand::MO_Immediate:
      return MachineOperand::CreateImm(integer());
    case MachineOperand::MO_CImmediate:
      return MachineOperand::CreateCImm(cast<ConstantInt>(constant()));
    case MachineOperand::MO_FPImmediate:
      return MachineOperand::CreateFPImm(cast<ConstantFP>(constant()));
    case MachineOperand::MO_MachineBasicBlock:
      return MachineOperand::CreateMBB(machine_block());
    case MachineOperand::MO_RegisterMask:
      return MachineOperand::CreateRegMask(
          pick(target.getRegisterInfo()->getRegMasks()));
    case MachineOperand::MO_Metadata:
      return MachineOperand::CreateMetadata(node_as<MDNode>());
    case MachineOperand::MO_MCSymbol:
      return MachineOperand::CreateMCSymbol(label());
    case MachineOperand::MO_CFIIndex:
      return MachineOperand::CreateCFIIndex(
          machine.addFrameInst(unwind_step()));
    case MachineOperand::MO_FrameIndex:
      return MachineOperand::CreateFI(static_cast<int>(integer()));
    case MachineOperand::MO_DbgInstrRef: {
      unsigned instruction = number();
      return MachineOperand::CreateDbgInstrRef(instruction, number());
    }
    default:
      return address_operand(kind);
    }
  }

  MachineMemOperand *invariant_load() {
    return machine.getMachineMemOperand(
        MachinePointerInfo(),
        MachineMemOperand::MOLoad | MachineMemOperand::MOInvariant |
            MachineMemOperand::MODereferenceable,
        LocationSize::beforeOrAfterPointer(), Align(1));
  }

  MachineInstr *instruction() {
    const TargetInstrInfo &info = *target.getInstrInfo();
    const MCInstrDesc &description = info.get(below(info.getNumOpcodes()));
    uint64_t flags = number();
    MachineInstr *value = machine.CreateMachineInstr(
        description, node_as<DILocation>(), /*NoImplicit=*/true);
    value->setFlags(flags >> INSTRUCTION_FLAG_BITS);
    if (flags & INSTRUCTION_INVARIANT_LOAD)
      value->addMemOperand(machine, invariant_load());
    size_t operands = in.count();
    if (flags & INSTRUCTION_ALLOCATES)
      value->setHeapAllocMarker(machine, node_as<MDNode>());
    while (operands--)
      value->addOperand(machine, operand());
    return value;
  }

  void block(MachineBasicBlock &value) {
    uint64_t flags = number();
    value.setIsEHPad(flags & BLOCK_LANDING_PAD);
    value.setIsInlineAsmBrIndirectTarget(flags & BLOCK_ASM_GOTO_TARGET);
    if (flags & BLOCK_ADDRESS_TAKEN)
      value.setMachineBlockAddressTaken();
    if (flags & BLOCK_NEEDS_LABEL)
      value.setLabelMustBeEmitted();
    Align align = alignment();
    value.setAlignment(align, number());
    if (flags & BLOCK_IR_ADDRESS_TAKEN)
      value.setAddressTakenIRBlock(symbol<BlockAddress>()->getBasicBlock());
    repeat([&] { value.addSuccessorWithoutProb(machine_block()); });
    repeat([&] { value.push_back(instruction()); });
  }

  void landing_pad() {
    LandingPadInfo &pad = machine.getOrCreateLandingPadInfo(machine_block());
    exact &= !pad.LandingPadLabel;
    pad.LandingPadLabel = label();
    repeat([&] { pad.BeginLabels.push_back(label()); });
    repeat([&] { pad.EndLabels.push_back(label()); });
    repeat([&] { pad.TypeIds.push_back(static_cast<int>(integer())); });
  }

  void exceptions() {
    repeat([&] { landing_pad(); });
    repeat([&] { machine.getTypeIDFor(symbol<GlobalValue>()); });
    SmallVector<unsigned, 4> filter;
    repeat([&] {
      if (unsigned type_id = number())
        return filter.push_back(type_id);
      machine.getFilterIDFor(filter);
      filter.clear();
    });
  }

  int slot() {
    MachineFrameInfo &info = machine.getFrameInfo();
    int index = number() ? info.CreateFixedObject(1, 0, /*IsImmutable=*/false)
                         : info.CreateSpillStackObject(1, Align(1));
    info.setObjectOffset(index, integer());
    return index;
  }

  void variable() {
    const auto *name = node_as<DILocalVariable>();
    const auto *value = node_as<DIExpression>();
    const auto *place = node_as<DILocation>();
    machine.setVariableDbgInfo(
        name, value, pick_or_make(slots, [&] { return slot(); }), place);
  }
};

} // namespace

bool read(span code, const Entities &entities, MachineFunction &machine) {
  return Reader(code, entities, machine).function();
}

} // namespace ltod::code
