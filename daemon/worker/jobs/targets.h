// Whether this worker can compile a link's modules.
#pragma once

#include "daemon/worker/thin_link/summaries.h"

// LLVM keeps the size of an address for the life of a process. If the job's
// options have the wrong one, the result says so, and the daemon asks again.
int targets_check(struct run *run, const struct summaries *summaries,
                  struct error *err);
