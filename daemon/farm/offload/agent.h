// One ltod-farm process, as the daemon sees it. Links that have the same farm
// settings share one, with its connection and what it knows to be uploaded.
#pragma once

#include "daemon/farm/messages.h"
#include "daemon/sched/worker.h"
#include "daemon/store/store.h"
#include "proto/base/settings.h"

struct agent;

struct agents {
  uv_loop_t *loop;
  const struct worker_program *program;
  const struct store *store;
  GQueue all;
};

// Ends the processes. No link may hold one.
void agents_close(struct agents *agents);

// If the process cannot start, that is the answer to each request.
struct agent *agent_acquire(struct agents *agents,
                            const struct settings *settings);
void agent_release(struct agent *agent);

// Never called from within agent_ask. The reply is borrowed.
typedef void agent_reply_fn(void *context, const struct farm_reply *reply);

// Returns the request's ticket, which is not 0.
uint64_t agent_ask(struct agent *agent, struct farm_request request,
                   agent_reply_fn *on_reply, void *context);

// After this, the request's `on_reply` is not called.
void agent_cancel(struct agent *agent, uint64_t ticket);
