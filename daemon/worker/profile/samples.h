// A worker's sample profile, and the slices of it that backends compile with.
#pragma once

#include "daemon/worker/runtime/run.h"

// Comes first in a job that runs passes. LLVM keeps facts about a sample
// profile for the life of the process; this sets them before they can be read,
// so that no job depends on the ones before it. Does nothing without a profile.
int samples_begin(struct run *run, struct error *err);

// What the profile has changed of the way in which all passes work.
uint32_t samples_tuning(void);

// Whether the profile may know promoted locals by their whole names.
bool samples_need_real_names(void);

// Makes `slice` the part of the profile that an imported module can use, and
// prepares the module for it. Leaves it empty if there is no profile, or if the
// module must be compiled with all of it.
int samples_slice(struct run *run, LLVMModuleRef module, struct span *slice,
                  struct error *err);

// Returns the job with `slice` in the place of its profile, in keys too.
const struct job *samples_with_slice(struct run *run, struct span slice);
