// Shows the daemon where this worker is, and samples where its time goes.
//
// LLVM runs millions of passes that take a microsecond each. So a step only
// copies a name and reads the coarse clock. When that has ticked, the CPU time
// since the last tick goes to the step that has just ended.
#pragma once

#include "common/records/job.h"

G_BEGIN_DECLS

// What the daemon sees of this process.
extern struct activity *activity;
void activity_set_module(uint32_t module);

void profiler_start(enum job_kind kind);
// The result lives in `arena`. It names the job's costliest functions, and adds
// up the rest by pass.
struct samples profiler_stop(struct arena *arena);

// The steps. Each ends the one before. A stage starts outside any function, and
// a function outside any pass.
void profiler_stage(enum stage stage);
void profiler_function(struct span name);
void profiler_pass(struct span name);
// Enters the stage that follows the optimizer in this kind of job.
void profiler_optimized(void);

// A fork of the worker calls these first and last.
void profiler_join(void);
void profiler_leave(void);

G_END_DECLS
