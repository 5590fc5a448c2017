// Rebuilds a MachineFunction from the format of machine_format.hpp. The
// bytes are our own and the store has checked them, so this bounds what it
// reads but does not judge whether the instructions make sense.
#include "daemon/worker/bridge/codec/ir_reader.hpp"
#include "daemon/worker/bridge/codec/machine_format.hpp"
#include "daemon/worker/bridge/internals/x86_frame.hpp"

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

namespace ltod::code {
namespace {

class Reader {
public:
  Reader(span body, FunctionReader &entities, MachineFunction &machine)
      : in(body), entities(entities), machine(machine),
        target(machine.getSubtarget()) {}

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
  FunctionReader &entities;
  MachineFunction &machine;
  const TargetSubtargetInfo &target;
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

  // Picks an item, where the next unused number asks for a new one.
  template <typename T, typename Make>
  T pick_or_make(SmallVectorImpl<T> &items, Make make) {
    size_t index = below(items.size() + 1);
    if (index == items.size())
      items.push_back(make());
    return items[index];
  }

  MachineBasicBlock *machine_block() { return checked(blocks, number()); }

  template <typename T, typename Entity> static T *as(Entity *entity) {
    require(!entity || isa<T>(entity));
    return cast_if_present<T>(entity);
  }

  template <typename T> T *constant() { return as<T>(entities.constant(in)); }

  template <typename T> T *node() { return as<T>(entities.node(in)); }

  Constant *sized_constant() {
    auto *value = expect<Constant>(entities.constant(in));
    require(value->getType()->isSized() && !value->getType()->isScalableTy());
    return value;
  }

  MCSymbol *label() {
    return pick_or_make(
        labels, [&] { return machine.getContext().createTempSymbol(); });
  }

  void frame() {
    MachineFrameInfo &info = machine.getFrameInfo();
    uint64_t flags = number();
    if (flags & FRAME_VARIABLE_SIZE)
      info.CreateVariableSizedObject(Align(1), nullptr);
    if (flags & FRAME_BASE_IS_CFA)
      internals::noteMovingStackPointer(machine);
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

  void constant_pool() {
    unsigned next = 0;
    repeat([&] {
      Align align = alignment();
      exact &= machine.getConstantPool()->getConstantPoolIndex(sized_constant(),
                                                               align) == next++;
    });
  }

  void jump_tables() {
    uint64_t kind = below(MachineJumpTableInfo::EK_Custom32 + 2);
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
      return MachineOperand::CreateGA(constant<GlobalValue>(), 0);
    case MachineOperand::MO_ExternalSymbol:
      return MachineOperand::CreateES(
          machine.createExternalSymbolName(in.text()));
    case MachineOperand::MO_BlockAddress:
      return MachineOperand::CreateBA(constant<BlockAddress>(), 0);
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
      return MachineOperand::CreateCImm(constant<ConstantInt>());
    case MachineOperand::MO_FPImmediate:
      return MachineOperand::CreateFPImm(constant<ConstantFP>());
    case MachineOperand::MO_MachineBasicBlock:
      return MachineOperand::CreateMBB(machine_block());
    case MachineOperand::MO_RegisterMask: {
      auto masks = target.getRegisterInfo()->getRegMasks();
      return MachineOperand::CreateRegMask(checked(masks, number()));
    }
    case MachineOperand::MO_Metadata:
      return MachineOperand::CreateMetadata(node<MDNode>());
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
        description, node<DILocation>(), /*NoImplicit=*/true);
    value->setFlags(flags >> INSTRUCTION_FLAG_BITS);
    if (flags & INSTRUCTION_INVARIANT_LOAD)
      value->addMemOperand(machine, invariant_load());
    size_t operands = in.count();
    require(isUInt<16>(operands));
    if (flags & INSTRUCTION_ALLOCATES)
      value->setHeapAllocMarker(machine, node<MDNode>());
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
      value.setAddressTakenIRBlock(
          expect<BlockAddress>(entities.constant(in))->getBasicBlock());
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
    repeat([&] { machine.getTypeIDFor(constant<GlobalValue>()); });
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
    const auto *name = node<DILocalVariable>();
    const auto *value = node<DIExpression>();
    const auto *place = node<DILocation>();
    machine.setVariableDbgInfo(
        name, value, pick_or_make(slots, [&] { return slot(); }), place);
  }
};

} // namespace

bool read(span code, const Entities &entities, uint64_t first_new_group,
          MachineFunction &machine) {
  Cursor in(code);
  FunctionReader made(machine.getFunction(), entities, {in.block(), {}, {}},
                      first_new_group);
  return Reader(in.block(), made, machine).function();
}

} // namespace ltod::code
