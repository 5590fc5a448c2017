// Tells which imported functions differ between two slices of a source, so that
// `ltod explain` can name them. No key depends on this.
#pragma once

#include "daemon/worker/runtime/run.h"

struct function_hash {
  const char *name; // Without the suffix of a promoted local.
  uint64_t hash;
};

struct function_hashes {
  LIST(struct function_hash) list;
};

struct function_hashes changes_hash_functions(LLVMModuleRef slice,
                                              struct arena *arena);

// Adds to the changed imports in the run's result.
void changes_report(struct run *run, uint32_t source,
                    struct function_hashes old, struct function_hashes new);
