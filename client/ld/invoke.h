// Words the command for a native linker, and runs it.
#pragma once

#include "client/ld/command.h"

// Returns the path of a program on PATH or in /usr/bin, or NULL.
const char *invoke_find_program(const char *name, struct arena *arena);

// The name of the linker's program. `emulation` may be NULL.
const char *invoke_program_name(enum linker linker, const char *emulation,
                                struct arena *arena);

// The linker's arguments, with nothing about LTO in them. It may write linker
// scripts, which it lists in the plugin's configuration.
text_list invoke_arguments(struct command *command);
