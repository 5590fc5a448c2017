// Looks at the jobs that are running: for `ltod top`, and for the links that
// wait for them.
#pragma once

#include "common/records/overview.h"

struct services;
struct link;

// Fills all but the status.
void monitor_overview(const struct services *services, struct arena *arena,
                      struct overview *overview);

// Until it is stopped, reports the link's slow jobs and enforces its time
// limit.
struct monitor *monitor_start(struct link *link);
void monitor_stop(struct monitor *monitor);
