// The canonical form of a module: its bitcode with placeholders wherever an
// edit elsewhere would otherwise show, and the real values behind them.
#pragma once

#include "daemon/worker/bridge/bridge.h"
#include "daemon/worker/object/values.h"

// What may be hidden. Whatever the compilation reads stays real.
enum hiding {
  HIDE_NOTHING = 0,
  HIDE_NAMES = 1 << 0,
  HIDE_LINES = 1 << 1, // And checksums, and the name of the .dwo file.
  HIDE_TYPE_NAMES = 1 << 2,
  KEEP_LINE_OFFSETS = 1 << 3,
};

// What the options allow, as a mask of enum hiding.
unsigned hiding_for(const struct options *options);

struct canonical {
  struct span bitcode;
  struct real_values values;
  unsigned hiding; // What the module itself has allowed, of what was asked.
};

// Afterwards `module` can only be freed. The result lives in `arena`.
struct canonical canonicalize(LLVMModuleRef module, unsigned hiding,
                              struct arena *arena);
