// The private parts of a module and its metadata that placeholders need.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Target/TargetMachine.h>

namespace ltod::internals {

// Calls `visit` with each line of a node, and the file that the line is in.
// LLVM has no setters for lines, and building every node again would cost more
// than the import did. The lines of macros are left out.
void visitLines(llvm::MDNode &node,
                llvm::function_ref<void(uint32_t &, llvm::DIFile *)> visit);

// Changes a node in place, and files it under its new contents. No other node
// may have those.
void changeNode(llvm::MDNode &node, llvm::function_ref<void()> change);

// Only within changeNode.
void setChecksum(llvm::DIFile &file, llvm::MDString &text);

uint64_t largeDataThreshold(const llvm::TargetMachine &machine);

// The last number that has made a new global's name unique.
uint32_t lastNameSuffix(const llvm::Module &module);

} // namespace ltod::internals
