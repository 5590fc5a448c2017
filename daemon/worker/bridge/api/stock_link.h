// LLVM's own LTO, as a linker runs it. It shares nothing with the worker's thin
// link and backends but the options.
#pragma once

#include "daemon/worker/bridge/api/bridge.h"

G_BEGIN_DECLS

struct bridge_stock_link {
  struct bridge_inputs inputs;
  const char *const *names; // The ID of each of the job's modules.
  void *context;
  // Any thread may call these. Without the first, all tasks are done.
  bool (*wants_task)(void *context, uint32_t task);
  void (*on_object)(void *context, uint32_t task, struct span object);
};

// Runs the whole link, and writes the files that the inspect options ask for.
int bridge_stock_link(struct bridge *bridge,
                      const struct bridge_stock_link *link, struct error *err);

// Runs the backend of the job's shard `task`, as clang does.
int bridge_stock_shard(struct bridge *bridge,
                       const struct bridge_stock_link *link, uint32_t task,
                       struct span index, struct error *err);

G_END_DECLS
