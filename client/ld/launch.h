// The way from ld.ltod into mold, gold or GNU ld.
#pragma once

#include "client/ld/plugin_config.h"

// GCC's plugin must stay in place. `path` may be NULL.
bool is_gcc_plugin(const char *path);

// Replaces this process with the linker and a plugin: ours, or else the
// compiler driver's. It returns 0 only if it has printed the linker's version.
int launch_native_linker(char **argv, enum linker linker, struct arena *arena,
                         struct error *err);
