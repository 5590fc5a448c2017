// Becomes a native linker, with our plugin in the place of LLVMgold.
#pragma once

#include "common/settings/settings.h"

// `argv` lacks the program's name, and ends with NULL. This returns only on
// failure, or when the arguments ask for nothing but the version.
int launch_native_linker(char **argv, const struct settings *settings,
                         struct arena *arena, struct error *err);
