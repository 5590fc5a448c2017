// Runs an action on the farm. Any thread may use it. Nothing here retries, but
// for resuming a stream.
#pragma once

#include "daemon/farm/reapi/action.h"

struct execution {
  bool skip_cache; // The farm must run the action even if it has a result.
  // Called once at most, when the action is past the farm's queue.
  void (*on_start)(void *context);
  void *context;
  // On success:
  Reapi__ActionResult *result; // Its exit code is 0.
  bool cached;
};

// Uploads the action and waits for it, however long the farm's queue is. If it
// stops waiting, as when `rpc` is cancelled, it asks the farm to stop too.
int execution_run(struct endpoint *endpoint, struct rpc_context *rpc,
                  const struct action *action, struct execution *execution);
