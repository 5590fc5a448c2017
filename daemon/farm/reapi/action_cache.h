// The farm's results, by action. Any thread may use it, and nothing retries.
#pragma once

#include "daemon/farm/reapi/action.h"

// A result that this gives has exit code 0. On a miss `*result` is NULL.
int action_cache_get(const struct endpoint *endpoint, struct rpc_context *rpc,
                     const struct action *action, Reapi__ActionResult **result);

// Offers a result that was made elsewhere, with one output file. After a
// refusal, the endpoint takes no more results.
int action_cache_put(struct endpoint *endpoint, struct rpc_context *rpc,
                     const struct action *action, const char *name,
                     const struct content *output);

// Reads back what was put. A farm that has dropped it counts as refusing it.
int action_cache_confirm(struct endpoint *endpoint, struct rpc_context *rpc,
                         const struct action *action);
