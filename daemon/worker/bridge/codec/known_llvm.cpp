// What the codecs have been checked against. A failure here means that LLVM has
// gained a kind or a field; docs/llvm-upgrade.md says what to do then.
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineJumpTableInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ModuleSummaryIndex.h>
#include <llvm/MC/MCDwarf.h>

using namespace llvm;

namespace {

constexpr unsigned metadataKinds = 0
#define HANDLE_METADATA_LEAF(kind) +1 // NOLINT(bugprone-macro-parentheses)
#include <llvm/IR/Metadata.def>
    ;

constexpr unsigned attachmentKinds = 0
#define LLVM_FIXED_MD_KIND(id, name, value)                                    \
  +1 // NOLINT(bugprone-macro-parentheses)
#include <llvm/IR/FixedMetadataKinds.def>
    ;

// The IR codec.
static_assert(Instruction::OtherOpsEnd == 69);
static_assert(Value::InstructionVal == 29);
static_assert(Type::TargetExtTyID == 20);
static_assert(Attribute::EndAttrKinds == 102);
static_assert(metadataKinds == 38);
static_assert(attachmentKinds == 47);
static_assert(sizeof(Function) == 136);
static_assert(sizeof(GlobalVariable) == 88);
static_assert(sizeof(BasicBlock) == 80);
static_assert(sizeof(Instruction) == 72);
static_assert(sizeof(AllocaInst) == 80);
static_assert(sizeof(LoadInst) == 80);
static_assert(sizeof(StoreInst) == 80);
static_assert(sizeof(AtomicRMWInst) == 80);
static_assert(sizeof(AtomicCmpXchgInst) == 80);
static_assert(sizeof(GetElementPtrInst) == 88);
static_assert(sizeof(CallInst) == 88);
static_assert(sizeof(SwitchInst) == 80);
static_assert(sizeof(DILocation) == 24);
static_assert(sizeof(DbgVariableRecord) == 96);

// The machine code codec.
static_assert(MachineOperand::MO_Last == 21);
static_assert(MCCFIInstruction::OpValOffset == 19);
static_assert(sizeof(MachineFunction) == 1072);
static_assert(sizeof(MachineBasicBlock) == 352);
static_assert(sizeof(MachineInstr) == 72);
static_assert(sizeof(MachineFrameInfo) == 728);
static_assert(sizeof(MachineJumpTableEntry) == 32);
static_assert(sizeof(LandingPadInfo) == 120);

// Summaries, and a backend's index.
static_assert(sizeof(ModuleSummaryIndex) == 544);
static_assert(sizeof(FunctionSummary) == 112);
static_assert(sizeof(GlobalVarSummary) == 72);
static_assert(ModuleSummaryIndex::BitcodeSummaryVersion == 12);

} // namespace
