// What the bridge's files share.
#pragma once

#include "daemon/worker/bridge/api/bridge.h"
#include "daemon/worker/bridge/convert.hpp"

#include <llvm/IR/LLVMRemarkStreamer.h>
#include <llvm/IR/Module.h>
#include <llvm/LTO/Config.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

struct bridge {
  llvm::lto::Config config;
  // Made for the first module that needs it, as it depends on module flags.
  std::unique_ptr<llvm::TargetMachine> machine;
  const struct bridge_line_steps *lineSteps = nullptr;
};

namespace ltod {

// The context of a module that the bridge hands out.
struct Context : llvm::lto::LTOLLVMContext {
  using LTOLLVMContext::LTOLLVMContext;
  llvm::LLVMRemarkFileHandle remarks;
};

llvm::Expected<llvm::TargetMachine *> machineFor(struct bridge &bridge,
                                                 llvm::Module &module);

} // namespace ltod
