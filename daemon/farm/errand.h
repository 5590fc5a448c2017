// Carries out one request of the daemon: turns a job into an action, and the
// action's output into store entries.
#pragma once

#include "daemon/farm/inputs.h"
#include "daemon/farm/messages.h"
#include "daemon/farm/reapi/endpoint.h"

// What all errands share.
struct farm {
  struct store store;
  struct blob_index blobs;
  struct tool tool;
  struct connection *connection;
  struct endpoint endpoint;
};

// Blocks until it has the answer. What the reply points to is in the trip.
void errand_run(struct farm *farm, struct trip *trip,
                const struct farm_request *request, struct farm_reply *reply);
