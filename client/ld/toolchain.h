// Hands a link that ltod cannot do to the toolchain's own LTO.
#pragma once

#include "client/ld/command.h"
#include "common/settings/settings.h"

// Whether the driver is GCC, whose plugin must stay in place.
bool toolchain_is_gcc(const struct command *command);

// Replaces this process with lld, or with a native linker and the driver's own
// plugin. It returns only on failure.
int toolchain_exec(struct command *command, const struct settings *settings,
                   struct error *err);

// The same for a link that only lld can do. `err` holds the reason, which it
// turns into a warning or extends.
int toolchain_exec_lld(struct command *command, const struct settings *settings,
                       struct error *err);
