// The private members of LLVM's classes that links and profiles need.
#pragma once

#include <llvm/LTO/LTO.h>
#include <llvm/ProfileData/SampleProfReader.h>

namespace ltod {

// A file is read once for many links, each of which has its own name for it.
llvm::MutableArrayRef<llvm::BitcodeModule>
modulesOf(llvm::lto::InputFile &file);
void setModuleId(llvm::BitcodeModule &module, llvm::StringRef id);

// getSummary() does not check, and an empty section leaves a reader with none.
bool hasSummary(const llvm::sampleprof::SampleProfileReader &reader);

// For a reader of an extensible binary that has left the functions for later.
// `visit` gets the total samples of each, and their bodies stay unread.
std::error_code visitTotals(
    llvm::sampleprof::SampleProfileReader &reader,
    llvm::function_ref<void(llvm::sampleprof::FunctionId, uint64_t)> visit);
bool hasAttributes(const llvm::sampleprof::SampleProfileReader &reader);

} // namespace ltod
