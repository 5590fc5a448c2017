// Shows the daemon where this worker is, and samples where its time goes.
//
// LLVM runs millions of passes that take a microsecond each. So a step only
// copies a name and reads the coarse clock. When that has ticked, the CPU time
// since the last tick goes to the step that has just ended.
#pragma once

#include "daemon/job/job.h"

G_BEGIN_DECLS

// What the daemon sees of this process.
extern struct activity *activity;
void activity_set_module(uint32_t module);

void meter_start(enum job_kind kind);
// The result lives in `arena`. It names the job's costliest functions, and adds
// up the rest by pass.
struct samples meter_stop(struct arena *arena);

// The steps. Each ends the one before. A stage starts outside any function, and
// a function outside any pass.
void meter_stage(enum stage stage);
void meter_function(struct span name);
void meter_pass(struct span name);
// Enters the stage that follows the optimizer in this kind of job.
void meter_optimized(void);

// A forked copy of the worker calls these first and last.
void meter_join(void);
void meter_leave(void);

G_END_DECLS
