// Where the parts of an installation lie.
#pragma once

#include "common/base/digest.h"

G_BEGIN_DECLS

// An installation has bin/ and lib/ltod/, as the build tree does.
#define INSTALL_DAEMON "lib/ltod/ltod-daemon"
#define INSTALL_WORKER "lib/ltod/ltod-worker"
#define INSTALL_PLUGIN "lib/ltod/ltod-plugin.so"

// The path of a part of the installation that holds this code. Free it.
char *install_path(const char *part);

// Changes when the daemon or the worker is replaced.
struct digest install_identity(void);

G_END_DECLS
