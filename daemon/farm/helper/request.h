// Carries out one request of the daemon: turns a job into an action, and the
// action's output into store entries.
#pragma once

#include "daemon/farm/helper/farm.h"
#include "daemon/farm/messages.h"

// Any thread may call it. The reply is borrowed.
typedef void reply_fn(const struct farm_reply *reply);

// Blocks until it has given the final reply, and has done what the link need
// not wait for.
void request_serve(struct farm *farm, struct rpc_context *rpc,
                   const struct farm_request *message, reply_fn *send);
