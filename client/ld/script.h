// Reads as much of a linker script as LTO depends on: the inputs that it names,
// and the symbols that it defines and uses.
#pragma once

#include "client/ld/command.h"

// Appends the files and -l options that it names to `inputs`. The linker
// reports mistakes in the script, not we.
void script_read(struct command *command, struct span text, text_list *inputs);

// Reads the value of --defsym.
void script_read_defsym(struct command *command, const char *assignment);
