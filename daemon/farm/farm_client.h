// One ltod-farm process, as the daemon sees it. Links that have the same farm
// settings share one, with its connection and what it knows to be uploaded.
#pragma once

#include "common/settings/settings.h"
#include "common/store/store.h"
#include "daemon/farm/messages.h"

#include <uv.h>

struct farm_client;

struct farm_clients {
  uv_loop_t *loop;
  int worker_fd; // The worker's program, which actions run.
  const struct store *store;
  GQueue all;
};

// Ends the processes. No link may hold one.
void farm_clients_close(struct farm_clients *clients);

// If the process cannot start, that is the answer to each request.
struct farm_client *farm_client_acquire(struct farm_clients *clients,
                                        const struct settings *settings);
void farm_client_release(struct farm_client *client);

// Never called from within farm_client_send. The reply is borrowed.
typedef void farm_client_reply_fn(void *context,
                                  const struct farm_reply *reply);

// Returns the request's id, which is not 0.
uint64_t farm_client_send(struct farm_client *client,
                          struct farm_request request,
                          farm_client_reply_fn *on_reply, void *context);

// After this, the request's `on_reply` is not called.
void farm_client_cancel(struct farm_client *client, uint64_t id);
