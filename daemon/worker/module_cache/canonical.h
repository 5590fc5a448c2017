// The canonical form of a module: all that passes can see of it, with
// placeholders wherever an edit elsewhere would otherwise show, and the real
// values behind them.
#pragma once

#include "daemon/worker/module_cache/placeholders.h"

// What may be hidden. Whatever the compilation reads stays real.
enum hiding {
  HIDE_NOTHING = 0,
  HIDE_NAMES = 1 << 0,
  HIDE_LINES = 1 << 1, // And checksums.
  HIDE_TYPE_NAMES = 1 << 2,
  HIDE_SOURCE_COOKIES = 1 << 3,
  KEEP_LINE_OFFSETS = 1 << 4,
  KEEP_PROFILED_NAMES = 1 << 5,
};

// What the options allow, as a mask of enum hiding.
unsigned hiding_for(const struct options *options);

struct canonical {
  struct span bitcode;
  struct span state; // What bitcode leaves out.
  struct real_values values;
  unsigned hiding; // What the module itself has allowed, of what was asked.
  // For canonical_module:
  LLVMModuleRef module;
  struct bridge_contents contents;
  struct hidden_names names;
  const uint32_t *lines;
};

// Borrows `module`, and changes it. The result lives in `arena`.
struct canonical canonicalize(LLVMModuleRef module, unsigned hiding,
                              struct arena *arena);

// Makes the module ready to be compiled with its placeholders. Call it once.
LLVMModuleRef canonical_module(const struct canonical *canonical);
