// An action: a command with its input files, under one digest.
#pragma once

#include "daemon/farm/reapi/endpoint.h"
#include "daemon/farm/reapi/tree.h"

struct command {
  char **arguments; // Ends in NULL.
  char *output;     // The one file that it makes.
};

struct action {
  struct content id;
  // All that the farm needs to run it. The last two are its command and itself.
  struct contents contents;
};

// Takes `inputs`, which is not finished.
struct action action_make(const struct endpoint *endpoint, struct arena *arena,
                          struct command command, struct tree *inputs);

int result_find_output(struct rpc_context *rpc,
                       const Reapi__ActionResult *result, const char *name,
                       struct content *out);
