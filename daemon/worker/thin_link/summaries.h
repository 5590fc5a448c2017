// The summaries of a plan's modules. They come from the store, and those of the
// last plan stay in memory, since the next one usually has nearly the same.
#pragma once

#include "daemon/worker/runtime/run.h"
#include "daemon/worker/thin_link/module.h"

struct summaries {
  const struct thin_module **modules; // They follow the job's.
  const struct guid_table *guids;
};

// The result lasts until the next call.
int summaries_load(struct run *run, struct summaries *out, struct error *err);
