// Spreads the optimization of one large module over idle cores. Forks of the
// worker make the same walk over the functions as it does, from other starting
// points and backwards, so it finds their results when it gets there.
#pragma once

#include "daemon/worker/bridge/api/function_pipeline.h"
#include "daemon/worker/function_cache/forks.h"

struct parallel_opt {
  struct run *run;
  struct forks *forks; // NULL until some are wanted.
  // Instructions that have been optimized, not found, in this walk and in the
  // last one that looked any up.
  size_t missed, missed_before;
  bool looked_up;
  bool is_fork;
  bool needs_bodies; // In a fork: whether it will inline what it finds.
};

void parallel_opt_fini(struct parallel_opt *parallel);

// Runs the walk, with forks if it promises to be long.
void parallel_opt_walk(struct parallel_opt *parallel, struct bridge_walk *walk);

// Call it after each lookup. It may end a fork. Returns false if this process
// has no use for the function's result.
bool parallel_opt_step(struct parallel_opt *parallel,
                       size_t missed_instructions);
