// Hides two parts of a module's debug info from LLVM's reader, by zeroing a few
// fields of its bitcode: the lists in its compile units, and the attachments of
// its variables and declarations.
#pragma once

#include "common/base/span.h"

G_BEGIN_DECLS

struct metadata_attachment {
  uint64_t global; // Its number in the bitcode.
  uint64_t kind;
  uint64_t node;
};

// `module` is an identification block and a module block. Returns the
// attachments that it has hidden, which the caller owns. A module is left alone
// unless it is C, as the worker's LLVM writes it, with kinds below
// `kind_count`.
GArray *metadata_hide(uint8_t *module, size_t size, uint64_t kind_count);

G_END_DECLS
