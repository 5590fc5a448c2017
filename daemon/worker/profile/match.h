// How well a link's profile fits the program.
#pragma once

#include "daemon/worker/bridge/codec/summary.h"
#include "daemon/worker/runtime/run.h"

// Fails on a malformed profile. For a whole link, it also fills the product's
// account of the profile, and warns if next to nothing matches. `summaries`
// follows the job's modules.
int match_profile(struct run *run,
                  const struct module_summary *const *summaries,
                  struct error *err);
