// Spreads the optimization of one large module over idle cores. Copies of the
// worker make the same walk over the functions as it does, from other starting
// points and backwards, so it finds their results when it gets there.
#pragma once

#include "daemon/worker/bridge/memo/memo.h"
#include "daemon/worker/copies.h"

struct ahead {
  struct run *run;
  struct copies *copies; // NULL until some are wanted.
  // Instructions that have been optimized, not found, in this walk and in the
  // last one that looked any up.
  size_t missed, missed_before;
  bool looked_up;
  bool is_copy;
  bool needs_bodies; // In a copy: whether it will inline what it finds.
};

void ahead_fini(struct ahead *ahead);

// Runs the walk, with copies if it promises to be long.
void ahead_walk(struct ahead *ahead, struct bridge_walk *walk);

// Call it after each lookup. It may end a copy. Returns false if this process
// has no use for the function's result.
bool ahead_step(struct ahead *ahead, size_t missed_instructions);
