// The function cache for IR: remembers what each pipeline of function passes
// made of each function, across modules, links and restarts.
#pragma once

#include "daemon/worker/runtime/run.h"

// Until ir_cache_end, optimization on this thread reuses functions and counts
// them in the run's result. Optimize one module in between. It comes out the
// same whatever is found.
void ir_cache_begin(struct run *run);
void ir_cache_end(void);
