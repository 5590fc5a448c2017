// Loads a module to import from, with as little else in it as possible.
#pragma once

#include "daemon/worker/bridge/codec/backend_index.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace ltod {

struct Source {
  // The imported values are materialized. Functions and local variables that
  // they do not lead to are gone, and other variables have no real initializer.
  std::unique_ptr<llvm::Module> module;
  llvm::SetVector<llvm::GlobalValue *> imported;
};

// The module of a file that the thin link took for a thin one.
llvm::Expected<llvm::BitcodeModule> thinModuleOf(llvm::MemoryBufferRef bitcode);

llvm::Expected<Source> loadSource(llvm::MemoryBufferRef bitcode,
                                  const BackendIndex &decisions,
                                  llvm::LLVMContext &context);

} // namespace ltod
