// How many actions a link keeps on its farm.
//
// That is remote_jobs, but for a farm on loopback when the setting is left
// alone. Such a farm may run every action at once on our own cores and memory,
// where a local worker is cheaper. Or it may be a tunnel to a large one. So the
// number grows only while the actions leave no mark on this machine's load.
#pragma once

#include "common/settings/settings.h"

struct action_limit {
  uint64_t size;
  uint64_t least;
  uint64_t most;
  uint32_t cores;
};

// `all_remote` says that the link runs no backend here.
struct action_limit action_limit_new(const struct settings *settings,
                                     uint32_t cores, bool all_remote);

// The threads that want a core at this moment, apart from the caller and from
// the daemon's workers, which hold `local_cores`.
uint64_t count_other_runnable(uint64_t local_cores);

// Call it several times a second.
void action_limit_adapt(struct action_limit *limit, uint64_t in_flight,
                        uint64_t other_runnable);
