// Starts a link again, in another way. lld has written no file by then.
#pragma once

#include "client/ld/plugin_config.h"
#include "client/lld/command_line.h"

// Each of these returns only if its way is not open.

// In ld.ltod, with `option` in front.
void restart_with_option(const struct command_line *command, const char *option,
                         struct arena *arena);

// In the compiler's own ld.lld, which reads its bitcode and loads its plugins.
void restart_in_toolchain_lld(const struct command_line *command,
                              struct arena *arena);

// In the first of mold, gold and GNU ld that takes an option which lld lacks.
void restart_in_linker_that_knows(const struct command_line *command,
                                  struct arena *arena);

// This one never returns.
G_NORETURN void restart_in_native_linker(char **argv, enum linker linker,
                                         struct arena *arena);

// Ends the program with a message.
G_NORETURN void exit_with_error(const char *text);
