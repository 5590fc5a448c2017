// How many actions a link keeps on its farm.
//
// That is remote_jobs, but for a farm on loopback when the setting is left
// alone. Such a farm may run every action at once on our own cores and memory,
// so the number follows how busy this machine is.
#pragma once

#include "proto/base/settings.h"

struct window {
  uint64_t size;
  uint64_t least;
  uint64_t most;
  uint32_t cores;
};

struct window window_new(const struct settings *settings, uint32_t cores);

// Call it several times a second.
void window_adapt(struct window *window);
