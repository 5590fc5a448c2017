// Words the command for the native linker that was chosen, and runs it.
#pragma once

#include "client/ld/choice.h"

// The arguments for `linker`, with nothing about LTO in them.
text_list invoke_arguments(const struct command *command, enum linker linker);

// Replaces this process with the linker, which loads `plugin` with `options`.
// It returns only on failure.
int invoke_linker(const struct command *command, const struct choice *choice,
                  const char *plugin, text_list options, struct error *err);
