// The Function rung for IR: remembers what each pipeline of function passes
// made of each function, across modules, links and restarts.
#pragma once

#include "daemon/worker/run.h"

// Until memo_end, optimization on this thread reuses functions and counts them
// in the run's result. Optimize one module in between. It comes out the same
// whatever is found.
void memo_begin(struct run *run);
void memo_end(void);
