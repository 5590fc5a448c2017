// A server of the Remote Execution API: how to address it, what it can do, and
// whether it is still there. Any thread may use it.
#pragma once

#include "daemon/farm/reapi/cas.h"

struct endpoint {
  struct connection *connection;
  char *instance;
  Reapi__Platform platform;
  _Atomic unsigned executions; // In flight.
  GMutex lock;
  // The rest is known once endpoint_get_capabilities has succeeded.
  struct cas *cas;
  int minor_version;
  bool executes;
  _Atomic bool takes_results; // Until it refuses or drops one.
  _Atomic bool has_kept_result;
};

// The endpoint, `connection` and `settings` last as long as the process.
//
// A server may say nothing for a minute about an action that waits or runs. So
// while there are executions, a thread pings a server that has gone quiet.
int endpoint_init(struct endpoint *endpoint, struct connection *connection,
                  const struct settings *settings, struct error *err);

// Learns what the server can do, unless that is known. Call it before any other
// use of the server.
int endpoint_get_capabilities(struct endpoint *endpoint,
                              struct rpc_context *rpc);

// Returns whether the server answers.
bool endpoint_ping(const struct endpoint *endpoint);
