// A server of the Remote Execution API: its action cache and its executors.
// Any thread may use it. Nothing here retries, but for resuming a stream.
#pragma once

#include "daemon/farm/reapi/tree.h"

struct endpoint {
  char *instance;
  Reapi__Platform platform;
  GMutex lock;
  // The rest is fixed once endpoint_meet has succeeded.
  struct cas *cas;
  int minor_version;
  bool executes;
  bool takes_results;
};

// `settings` must outlive the server.
int endpoint_init(struct endpoint *endpoint, const struct settings *settings,
                  struct error *err);
void endpoint_fini(struct endpoint *endpoint);

// Learns what the server can do, unless that is known. Call it before the rest.
int endpoint_meet(struct endpoint *endpoint, struct trip *trip);

struct command {
  char **arguments;             // Ends in NULL.
  Reapi__Property *environment; // One variable, or NULL.
  char *output;                 // The one file that it makes.
};

struct action {
  struct content id;
  struct contents contents; // All that the farm needs to run it.
};

// Takes `inputs`, which is not finished.
struct action action_make(const struct endpoint *endpoint, struct arena *arena,
                          struct command command, struct tree *inputs);

// A result that these give has exit code 0. On a miss `*result` is NULL.
int endpoint_look_up(const struct endpoint *endpoint, struct trip *trip,
                     const struct action *action, Reapi__ActionResult **result);

// `afresh` makes the farm run it even if it has a result.
int endpoint_execute(const struct endpoint *endpoint, struct trip *trip,
                     const struct action *action, bool afresh,
                     Reapi__ActionResult **result, bool *cached);

// Offers a result that was made elsewhere, with one output file.
int endpoint_publish(const struct endpoint *endpoint, struct trip *trip,
                     const struct action *action, const char *name,
                     struct span data);

int result_find_output(struct trip *trip, const Reapi__ActionResult *result,
                       const char *name, struct content *out);
