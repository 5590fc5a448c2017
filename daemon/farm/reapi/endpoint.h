// A server of the Remote Execution API: its action cache and its executors.
// Any thread may use it. Nothing here retries, but for resuming a stream.
#pragma once

#include "daemon/farm/reapi/tree.h"

struct endpoint {
  char *instance;
  Reapi__Platform platform;
  GMutex lock;
  // The rest is known once endpoint_get_capabilities has succeeded.
  struct cas *cas;
  int minor_version;
  bool executes;
  _Atomic bool takes_results; // Until it refuses one.
};

// The endpoint and `settings` last as long as the process.
int endpoint_init(struct endpoint *endpoint, const struct settings *settings,
                  struct error *err);

// Learns what the server can do, unless that is known. Call it before the rest.
int endpoint_get_capabilities(struct endpoint *endpoint,
                              struct rpc_context *rpc);

struct command {
  char **arguments; // Ends in NULL.
  char *output;     // The one file that it makes.
};

struct action {
  struct content id;
  struct contents contents; // All that the farm needs to run it.
};

// Takes `inputs`, which is not finished.
struct action action_make(const struct endpoint *endpoint, struct arena *arena,
                          struct command command, struct tree *inputs);

// A result that these give has exit code 0. On a miss `*result` is NULL.
int endpoint_look_up(const struct endpoint *endpoint, struct rpc_context *rpc,
                     const struct action *action, Reapi__ActionResult **result);

struct execution {
  bool skip_cache; // The farm must run the action even if it has a result.
  // Called once at most, when the action is past the farm's queue.
  void (*on_start)(void *context);
  void *context;
  // On success:
  Reapi__ActionResult *result;
  bool cached;
};

int endpoint_execute(const struct endpoint *endpoint, struct rpc_context *rpc,
                     const struct action *action, struct execution *execution);

// Offers a result that was made elsewhere, with one output file.
int endpoint_publish(struct endpoint *endpoint, struct rpc_context *rpc,
                     const struct action *action, const char *name,
                     const struct content *output);

int result_find_output(struct rpc_context *rpc,
                       const Reapi__ActionResult *result, const char *name,
                       struct content *out);
