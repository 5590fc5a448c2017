// The daemon's state and counters as a file in Prometheus's text format, for
// node_exporter's textfile collector. Its only label is the version, so nothing
// that a user or a client names gets into it.
#pragma once

#include "daemon/link/link.h"

// Brings the file at `path` up to date in the background. Both arguments must
// last as long as the loop.
void metrics_refresh(struct services *services, const char *path);
