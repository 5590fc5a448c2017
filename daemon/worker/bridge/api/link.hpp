// What the two ways to run lto::LTO share.
#pragma once

#include "daemon/worker/bridge/api/config.hpp"

#include <llvm/LTO/LTO.h>

struct bridge_file {
  std::unique_ptr<llvm::lto::InputFile> input;
};

namespace ltod {

llvm::Expected<std::vector<llvm::lto::SymbolResolution>>
resolutionsOf(const llvm::lto::InputFile &input, struct span resolutions);

llvm::lto::LTO::LTOKind kindOf(const struct options &options);

// Passes each object to `onObject` when LLVM has finished it.
llvm::AddStreamFn objectStreams(void (*onObject)(void *context, uint32_t task,
                                                 struct span object),
                                void *context);

// Reads the index of a job's shard. `names` follows the shard's sources, and
// takes the place of the positions by which the index knows them.
llvm::Expected<std::unique_ptr<llvm::ModuleSummaryIndex>>
readShard(struct span index, llvm::ArrayRef<std::string> names);

} // namespace ltod
