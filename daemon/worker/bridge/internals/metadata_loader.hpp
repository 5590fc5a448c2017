// Reaches the MetadataLoader of a bitcode reader, which has no public header.
#pragma once

#include <llvm/IR/Metadata.h>

namespace ltod::internals {

struct MetadataLoader;

// The last one that has read metadata since forgetLoader, or null.
MetadataLoader *latestLoader();
void forgetLoader();

// Loads the node with this number in the bitcode, and all that it reaches.
llvm::Metadata *loadMetadata(MetadataLoader *loader, unsigned id) asm(
    "_ZN4llvm14MetadataLoader23getMetadataFwdRefOrLoadEj");

} // namespace ltod::internals
