#include "daemon/worker/function_cache/ir/parallel_opt.h"

// Less work than this is not worth a process.
#define SHARE_INSTRUCTIONS 3000
// Along the call graph each fork repeats the inliner's work, and so rewrites
// all of the module's memory.
#define MAX_FORKS_ALONG_CALLS 3

void parallel_opt_fini(struct parallel_opt *parallel) {
  forks_free(parallel->forks);
}

// What was new to the last pipeline will be new to this one. All pipelines that
// take long combine instructions.
static unsigned forks_wanted(const struct parallel_opt *parallel,
                             const struct bridge_walk *walk) {
  size_t shares = parallel->missed_before / SHARE_INSTRUCTIONS;
  if (shares < 2 || !bridge_walk_has_pass(walk, "InstCombinePass"))
    return 0;
  return MIN(shares - 1, bridge_walk_follows_calls(walk) ? MAX_FORKS_ALONG_CALLS
                                                         : G_MAXUINT);
}

// The worker takes the first share, and each fork one of the others.
static void start_forks(struct parallel_opt *parallel, struct bridge_walk *walk,
                        unsigned wanted) {
  forks_wait(parallel->forks);
  unsigned count = forks_reserve(parallel->forks, wanted);
  for (unsigned i = 1; i <= count; i++) {
    if (!forks_start(parallel->forks))
      continue;
    parallel->is_fork = true;
    parallel->needs_bodies = bridge_walk_follows_calls(walk);
    bridge_walk_turn(walk, (i + 1.0) / (count + 1.0));
    bridge_walk_run(walk);
    forks_leave();
  }
}

void parallel_opt_walk(struct parallel_opt *parallel,
                       struct bridge_walk *walk) {
  unsigned wanted = forks_wanted(parallel, walk);
  if (wanted && !parallel->forks)
    parallel->forks = forks_new(parallel->run);
  if (wanted && parallel->forks)
    start_forks(parallel, walk, wanted);

  parallel->missed = 0;
  parallel->looked_up = false;
  bridge_walk_run(walk);
  if (!parallel->looked_up)
    return;
  // What forks did for the worker was new too.
  unsigned helped = parallel->forks ? forks_count(parallel->forks) : 0;
  parallel->missed_before = parallel->missed * (helped + 1);
  if (helped)
    forks_dismiss(parallel->forks);
}

bool parallel_opt_step(struct parallel_opt *parallel,
                       size_t missed_instructions) {
  parallel->looked_up = true;
  parallel->missed += missed_instructions;
  if (parallel->is_fork)
    forks_step(parallel->forks);
  return !parallel->is_fork || parallel->needs_bodies;
}
