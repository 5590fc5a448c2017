// The private state of an x86 function's frame.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>

namespace ltod::internals {

// Has the target note that the stack pointer moves within the body.
void noteMovingStackPointer(llvm::MachineFunction &machine);

} // namespace ltod::internals
