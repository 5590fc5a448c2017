// Reads as much of a linker script as LTO depends on: the inputs that it names,
// the symbols that it defines and uses, and whether mold can carry it out.
#pragma once

#include "client/ld/command.h"

struct script_inputs {
  text_list files;   // Names, or -l options.
  text_list scripts; // From INCLUDE.
};

// `name` is for messages. The linker reports mistakes in the script, not we.
void script_read(struct command *command, const char *name, struct span text,
                 struct script_inputs *inputs);

// Reads the value of --defsym.
void script_read_defsym(struct command *command, const char *assignment);
