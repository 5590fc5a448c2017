// The Function rung for IR: remembers what each pipeline of function passes
// made of each function, across modules, links and restarts.
#pragma once

#include "daemon/store/fragments.h"
#include "proto/options.h"

G_BEGIN_DECLS

// Runs of a pipeline on a function.
struct memo_counts {
  uint64_t hits;
  uint64_t misses;
  uint64_t uncacheable;
};

struct memo {
  struct fragments *fragments;
  struct digest scope;
  struct memo_counts counts;
};

// Until memo_end, optimization on this thread goes through `memo`. Optimize one
// module in between. `worker` identifies this program. With NULL `fragments`
// every lookup misses, and the module comes out the same.
void memo_begin(struct memo *memo, struct fragments *fragments,
                const struct digest *worker, const struct options *options);
void memo_end(void);

G_END_DECLS
