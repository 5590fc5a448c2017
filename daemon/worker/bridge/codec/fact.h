// One thing that a thin link tells a backend about a global. LLVM's own shards
// are slow to write and lose dso_local on whatever is not imported, so a
// backend's index is a flat list of just the facts that it reads. It sees
// nothing else, which makes a key over them complete.
//
// First come the module's own definitions, each followed by the local symbols
// of other modules that it is the first to use. Then come the imports, by
// source and GUID, and what they use.
#pragma once

#include <stdint.h>

struct fact {
  uint64_t guid;
  uint16_t linkage : 4, visibility : 2, live : 1, dso_local : 1,
      can_auto_hide : 1, read_only : 1, write_only : 1, reads_nothing : 1,
      only_reads : 1, no_recurse : 1, no_unwind : 1, is_declaration : 1;
  uint16_t padding;
  uint32_t module; // Among the job's modules; NO_INPUT if only referred to.
};
