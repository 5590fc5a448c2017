#include "daemon/worker/memo/ahead.h"

// Less work than this is not worth a process.
#define SHARE_INSTRUCTIONS 3000
// Along the call graph each copy repeats the inliner's work, and so rewrites
// all of the module's memory.
#define MAX_COPIES_ALONG_CALLS 3

void ahead_fini(struct ahead *ahead) {
  copies_free(ahead->copies);
}

// What was new to the last pipeline will be new to this one. All pipelines that
// take long combine instructions.
static unsigned copies_wanted(const struct ahead *ahead,
                              const struct bridge_walk *walk) {
  size_t shares = ahead->missed_before / SHARE_INSTRUCTIONS;
  if (shares < 2 || !bridge_walk_has_pass(walk, "InstCombinePass"))
    return 0;
  return MIN(shares - 1, bridge_walk_follows_calls(walk)
                             ? MAX_COPIES_ALONG_CALLS
                             : G_MAXUINT);
}

// The worker takes the first share, and each copy one of the others.
static void start_copies(struct ahead *ahead, struct bridge_walk *walk,
                         unsigned wanted) {
  copies_wait(ahead->copies);
  unsigned count = copies_reserve(ahead->copies, wanted);
  for (unsigned i = 1; i <= count; i++) {
    if (!copies_fork(ahead->copies))
      continue;
    ahead->is_copy = true;
    ahead->needs_bodies = bridge_walk_follows_calls(walk);
    bridge_walk_turn(walk, (i + 1.0) / (count + 1.0));
    bridge_walk_run(walk);
    copies_leave();
  }
}

void ahead_walk(struct ahead *ahead, struct bridge_walk *walk) {
  unsigned wanted = copies_wanted(ahead, walk);
  if (wanted && !ahead->copies)
    ahead->copies = copies_new(ahead->run);
  if (wanted && ahead->copies)
    start_copies(ahead, walk, wanted);

  ahead->missed = 0;
  ahead->looked_up = false;
  bridge_walk_run(walk);
  if (!ahead->looked_up)
    return;
  // What copies did for the worker was new too.
  unsigned helped = ahead->copies ? copies_count(ahead->copies) : 0;
  ahead->missed_before = ahead->missed * (helped + 1);
  if (helped)
    copies_dismiss(ahead->copies);
}

bool ahead_step(struct ahead *ahead, size_t missed_instructions) {
  ahead->looked_up = true;
  ahead->missed += missed_instructions;
  if (ahead->is_copy)
    copies_step(ahead->copies);
  return !ahead->is_copy || ahead->needs_bodies;
}
