// Carries out one request of the daemon: turns a job into an action, and the
// action's output into store entries.
#pragma once

#include "daemon/farm/farm.h"
#include "daemon/farm/messages.h"

// Any thread may call it. The reply is borrowed.
typedef void errand_reply_fn(const struct farm_reply *reply);

// Blocks until it has given the final reply, and has done what the link need
// not wait for.
void errand_run(struct farm *farm, struct trip *trip,
                const struct farm_request *request, errand_reply_fn *send);
