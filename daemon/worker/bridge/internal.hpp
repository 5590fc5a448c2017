// What the bridge's files share.
#pragma once

#include "daemon/worker/bridge/bridge.h"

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

// Gives 0 for success. Otherwise fills `err` and gives -1.
int report(llvm::Error failure, struct error *err);

llvm::Expected<llvm::TargetMachine *> machineFor(struct bridge &bridge,
                                                 llvm::Module &module);

// Hands out a buffer without copying it.
GBytes *toBytes(llvm::SmallVector<char, 0> &&buffer);

inline llvm::StringRef toRef(struct span span) {
  return {reinterpret_cast<const char *>(span.data), span.size};
}

inline struct span toSpan(llvm::StringRef ref) {
  return span_of(ref.data(), ref.size());
}

} // namespace ltod
