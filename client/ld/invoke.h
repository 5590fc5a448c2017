// Words the command for the native linker that was chosen, and runs it.
#pragma once

#include "client/ld/choice.h"

// The arguments for `linker`, with nothing about LTO in them. It may write
// linker scripts, which it lists in the handover.
text_list invoke_arguments(struct command *command, enum linker linker);

// The same without the objects and archives, to ask the linker about.
text_list invoke_options(const struct command *command, enum linker linker);

// Replaces this process with the linker, which loads `plugin` with `options`.
// It returns only on failure.
int invoke_linker(const char *program, const char *plugin, text_list options,
                  text_list arguments, struct arena *arena, struct error *err);
