#include "daemon/worker/bridge/internals/x86_frame.hpp"

#include <llvm/CodeGen/TargetFrameLowering.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/MC/MCDwarf.h>

using namespace llvm;

// LLVM installs no header for this class. The linker checks the signature, and
// the codec's frame_answers() the effect.
namespace llvm {
class X86FrameLowering : public TargetFrameLowering {
public:
  void BuildCFI(MachineBasicBlock &block, MachineBasicBlock::iterator place,
                const DebugLoc &location, const MCCFIInstruction &step,
                MachineInstr::MIFlag flag) const;
};
} // namespace llvm

// The target does so when it makes such an unwind step.
void ltod::internals::noteMovingStackPointer(MachineFunction &machine) {
  MachineBasicBlock *scratch = machine.CreateMachineBasicBlock();
  machine.push_back(scratch);
  static_cast<const X86FrameLowering *>(
      machine.getSubtarget().getFrameLowering())
      ->BuildCFI(*scratch, scratch->end(), {},
                 MCCFIInstruction::createAdjustCfaOffset(nullptr, 0),
                 MachineInstr::NoFlags);
  scratch->eraseFromParent();
}
