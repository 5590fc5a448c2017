// How well a link's profile fits the program.
#pragma once

#include "daemon/worker/bridge/api/input_file.h"
#include "daemon/worker/runtime/run.h"

// Fails on a malformed profile. For a whole link, it also fills the product's
// account of the profile, and warns if next to nothing matches.
int match_profile(struct run *run, struct bridge_file *const *files,
                  struct error *err);
