// Writes a finished MachineFunction in the format of machine_format.hpp.
#include "daemon/worker/bridge/codec/machine_format.hpp"

#include <llvm/CodeGen/MachineConstantPool.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineJumpTableInfo.h>
#include <llvm/CodeGen/TargetFrameLowering.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/MC/MCDwarf.h>
#include <llvm/MC/MCSymbol.h>

using namespace llvm;

namespace ltod::code {
namespace {

unsigned flag(bool set, unsigned bit) {
  return set ? bit : 0;
}

bool base_is_cfa(const MachineFunction &machine) {
  const TargetFrameLowering &frame = *machine.getSubtarget().getFrameLowering();
  return frame.getDwarfFrameBase(machine).Kind ==
         TargetFrameLowering::DwarfFrameBase::CFA;
}

// Numbers things from zero, in the order in which they are first added.
template <typename T> class Numbering {
public:
  unsigned add(T item) {
    return numbers.try_emplace(item, numbers.size()).first->second;
  }
  [[nodiscard]] std::optional<unsigned> find(T item) const {
    auto place = numbers.find(item);
    return place == numbers.end() ? std::nullopt : std::optional(place->second);
  }

private:
  DenseMap<T, unsigned> numbers;
};

class Writer {
public:
  Writer(const MachineFunction &machine, FunctionWriter &key, Bytes &out)
      : machine(machine), key(key), out(out) {}

  bool function() {
    frame();
    for (const MachineBasicBlock &each : machine)
      blocks.add(&each);
    number(machine.size());
    constant_pool();
    jump_tables();
    for (const MachineBasicBlock &each : machine)
      block(each);
    exceptions();
    list(machine.getVariableDbgInfo(), [&](auto &each) { variable(each); });
    if (complete)
      list(frame_answers(machine), [&](int64_t each) { integer(each); });
    return complete;
  }

private:
  const MachineFunction &machine;
  FunctionWriter &key;
  Bytes &out;
  bool complete = true;
  Numbering<const MachineBasicBlock *> blocks;
  Numbering<const MCSymbol *> labels;
  Numbering<int> slots;

  void require(bool condition) { complete &= condition; }

  void number(uint64_t value) { out.number(value); }

  // The sign goes into the lowest bit, which keeps small negatives short.
  void integer(int64_t value) {
    number(value < 0 ? (~uint64_t(value) << 1) | 1 : uint64_t(value) << 1);
  }

  template <typename Range, typename Each>
  void list(const Range &items, Each each) {
    number(std::distance(items.begin(), items.end()));
    for (const auto &item : items)
      each(item);
  }

  void machine_block(const MachineBasicBlock *value) {
    std::optional<unsigned> found = blocks.find(value);
    require(found.has_value());
    number(found.value_or(0));
  }

  void constant(const Constant *value) {
    key.constant(out, const_cast<Constant *>(value));
  }

  void node(const MDNode *value) { key.node(out, const_cast<MDNode *>(value)); }

  // A symbol with a name could mean something outside the function.
  void label(const MCSymbol *symbol) {
    require(symbol && symbol->isTemporary() && symbol->getName().empty());
    number(labels.add(symbol));
  }

  void frame() {
    const MachineFrameInfo &info = machine.getFrameInfo();
    require(!info.hasStackMap() && !info.hasPatchPoint() &&
            !machine.hasEHFunclets() && !machine.hasEHScopes() &&
            !machine.hasWinCFI() && !machine.hasBBSections() &&
            machine.getCallSitesInfo().empty());
    number(flag(info.hasVarSizedObjects(), FRAME_VARIABLE_SIZE) |
           flag(info.isFrameAddressTaken(), FRAME_ADDRESS_TAKEN) |
           flag(info.hasOpaqueSPAdjustment(), FRAME_OPAQUE_ADJUSTMENT) |
           flag(machine.callsEHReturn(), FRAME_CALLS_EH_RETURN) |
           flag(machine.callsUnwindInit(), FRAME_CALLS_UNWIND_INIT) |
           flag(base_is_cfa(machine), FRAME_BASE_IS_CFA));
    number(info.getStackSize());
    number(Log2(info.getMaxAlign()));
    number(Log2(machine.getAlignment()));
  }

  void constant_pool() {
    list(machine.getConstantPool()->getConstants(), [&](const auto &entry) {
      require(!entry.isMachineConstantPoolEntry());
      number(Log2(entry.getAlign()));
      if (complete)
        constant(entry.Val.ConstVal);
    });
  }

  void jump_tables() {
    const MachineJumpTableInfo *info = machine.getJumpTableInfo();
    number(info ? info->getEntryKind() + 1 : 0);
    if (info)
      list(info->getJumpTables(), [&](const MachineJumpTableEntry &table) {
        list(table.MBBs, [&](const auto *each) { machine_block(each); });
      });
  }

  void unwind_step(const MCCFIInstruction &step) {
    require(!step.getLabel());
    number(step.getOperation());
    switch (step.getOperation()) {
    case MCCFIInstruction::OpDefCfa:
    case MCCFIInstruction::OpOffset:
      number(step.getRegister());
      return integer(step.getOffset());
    case MCCFIInstruction::OpDefCfaRegister:
    case MCCFIInstruction::OpRestore:
      return number(step.getRegister());
    case MCCFIInstruction::OpDefCfaOffset:
    case MCCFIInstruction::OpAdjustCfaOffset:
    case MCCFIInstruction::OpGnuArgsSize:
      return integer(step.getOffset());
    case MCCFIInstruction::OpEscape:
      return out.text(step.getValues());
    default:
      return require(false);
    }
  }

  void register_operand(const MachineOperand &value) {
    require(!value.getReg().isVirtual() && !value.getSubReg());
    number(OPERAND_REGISTER | flag(value.isDef(), OPERAND_DEFINES) |
           flag(value.isImplicit(), OPERAND_IMPLICIT) |
           flag(value.isUndef(), OPERAND_UNDEFINED) |
           flag(value.isDead() || value.isKill(), OPERAND_LAST_USE));
    number(value.getReg());
  }

  void register_mask(const uint32_t *mask) {
    auto masks = machine.getSubtarget().getRegisterInfo()->getRegMasks();
    const auto *found = find(masks, mask);
    require(found != masks.end());
    number(found - masks.begin());
  }

  // An operand that names a place in memory, with an offset and a relocation.
  void address_operand(const MachineOperand &value) {
    number(value.getTargetFlags());
    integer(value.isJTI() ? 0 : value.getOffset());
    if (value.isGlobal())
      constant(value.getGlobal());
    else if (value.isSymbol())
      out.text(value.getSymbolName());
    else if (value.isBlockAddress())
      constant(value.getBlockAddress());
    else
      number(value.getIndex());
  }

  void plain_operand(const MachineOperand &value) {
    require(!value.getTargetFlags());
    switch (value.getType()) {
    case MachineOperand::MO_Immediate:
      return integer(value.getImm());
    case MachineOperand::MO_CImmediate:
      return constant(value.getCImm());
    case MachineOperand::MO_FPImmediate:
      return constant(value.getFPImm());
    case MachineOperand::MO_MachineBasicBlock:
      return machine_block(value.getMBB());
    case MachineOperand::MO_RegisterMask:
      return register_mask(value.getRegMask());
    case MachineOperand::MO_Metadata:
      return node(value.getMetadata());
    case MachineOperand::MO_MCSymbol:
      require(!value.getOffset());
      return label(value.getMCSymbol());
    case MachineOperand::MO_CFIIndex:
      return unwind_step(machine.getFrameInstructions()[value.getCFIIndex()]);
    case MachineOperand::MO_FrameIndex:
      require(value.getParent()->isDebugPHI()); // Nothing looks the slot up.
      return integer(value.getIndex());
    case MachineOperand::MO_DbgInstrRef:
      number(value.getInstrRefInstrIndex());
      return number(value.getInstrRefOpIndex());
    default:
      return require(false);
    }
  }

  void operand(const MachineOperand &value) {
    if (value.isReg())
      return register_operand(value);
    number(value.getType());
    if (value.isGlobal() || value.isSymbol() || value.isBlockAddress() ||
        value.isCPI() || value.isJTI())
      address_operand(value);
    else
      plain_operand(value);
  }

  void instruction(const MachineInstr &value) {
    require(!value.isBundled() && !value.getPreInstrSymbol() &&
            !value.getPostInstrSymbol() && !value.getPCSections() &&
            !value.getCFIType() && !value.getDeactivationSymbol());
    const MDNode *allocated = value.getHeapAllocMarker();
    number(value.getOpcode());
    number((value.getFlags() << INSTRUCTION_FLAG_BITS) |
           flag(value.isDereferenceableInvariantLoad(),
                INSTRUCTION_INVARIANT_LOAD) |
           flag(allocated, INSTRUCTION_ALLOCATES));
    node(value.getDebugLoc().get());
    number(value.getNumOperands());
    if (allocated)
      node(allocated);
    bool after_implicit = false;
    for (const MachineOperand &each : value.operands()) {
      // Adding the operands again would move implicit registers to the end.
      bool implicit = each.isReg() && each.isImplicit();
      require(implicit || !after_implicit || value.isInlineAsm());
      after_implicit |= implicit;
      operand(each);
    }
  }

  void block(const MachineBasicBlock &value) {
    require(!value.isEHContTarget());
    number(flag(value.isEHPad(), BLOCK_LANDING_PAD) |
           flag(value.isMachineBlockAddressTaken(), BLOCK_ADDRESS_TAKEN) |
           flag(value.isIRBlockAddressTaken(), BLOCK_IR_ADDRESS_TAKEN) |
           flag(value.hasLabelMustBeEmitted(), BLOCK_NEEDS_LABEL) |
           flag(value.isInlineAsmBrIndirectTarget(), BLOCK_ASM_GOTO_TARGET));
    number(Log2(value.getAlignment()));
    number(value.getMaxBytesForAlignment());
    if (value.isIRBlockAddressTaken())
      constant(BlockAddress::lookup(value.getAddressTakenIRBlock()));
    list(value.successors(), [&](const auto *each) { machine_block(each); });
    list(value.instrs(), [&](const MachineInstr &each) { instruction(each); });
  }

  void landing_pad(const LandingPadInfo &pad) {
    require(pad.SEHHandlers.empty());
    machine_block(pad.LandingPadBlock);
    label(pad.LandingPadLabel);
    list(pad.BeginLabels, [&](const MCSymbol *each) { label(each); });
    list(pad.EndLabels, [&](const MCSymbol *each) { label(each); });
    list(pad.TypeIds, [&](int each) { integer(each); });
  }

  void exceptions() {
    list(machine.getLandingPads(), [&](auto &each) { landing_pad(each); });
    list(machine.getTypeInfos(), [&](const auto *each) { constant(each); });
    list(machine.getFilterIds(), [&](unsigned each) { number(each); });
  }

  void variable(const MachineFunction::VariableDbgInfo &value) {
    const MachineFrameInfo &info = machine.getFrameInfo();
    require(value.inStackSlot() &&
            value.getStackSlot() >= info.getObjectIndexBegin() &&
            value.getStackSlot() < info.getObjectIndexEnd());
    if (!complete)
      return;
    node(value.Var);
    node(value.Expr);
    node(value.Loc);
    bool added = !slots.find(value.getStackSlot());
    number(slots.add(value.getStackSlot()));
    if (added) {
      number(info.isFixedObjectIndex(value.getStackSlot()));
      integer(info.getObjectOffset(value.getStackSlot()));
    }
  }
};

} // namespace

bool write(const MachineFunction &machine, FunctionWriter &key,
           uint64_t first_new_group, Bytes &out) {
  Bytes body;
  key.begin_result(first_new_group);
  bool complete = Writer(machine, key, body).function();
  std::optional<Encoding> made = key.finish_result();
  // The key says nothing of a function that the IR does not mention.
  if (!complete || !made || !key.declared().empty())
    return false;
  out.block(made->definitions);
  out.block(body.view());
  return true;
}

SmallVector<int64_t, 16> frame_answers(const MachineFunction &machine) {
  const TargetSubtargetInfo &target = machine.getSubtarget();
  SmallVector<int64_t, 16> answers = {
      target.getRegisterInfo()->getFrameRegister(machine),
      base_is_cfa(machine)};
  for (const auto &variable : machine.getVariableDbgInfo()) {
    Register base;
    StackOffset offset = target.getFrameLowering()->getFrameIndexReference(
        machine, variable.getStackSlot(), base);
    answers.append({base, offset.getFixed()});
  }
  return answers;
}

} // namespace ltod::code
