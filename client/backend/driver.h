// Asks clang's driver what a command means. Its answer is the command of the
// compiler proper (cc1), with the target's defaults, configuration files and
// the environment applied.
#pragma once

#include "client/ld/plugin_config.h"

struct driver_answer {
  text_list arguments; // What follows -cc1.
  text_list warnings;  // The lines that the driver would print.
};

// Fails unless the command is one run of a clang that has ltod's version of
// LLVM. The error says why.
int driver_ask(text_list command, struct arena *arena,
               struct driver_answer *answer, struct error *err);

// Reads what `clang -###` prints.
int driver_parse(const char *text, struct arena *arena,
                 struct driver_answer *answer, struct error *err);

// The major version in what clang prints about itself, or 0.
unsigned driver_version(const char *text);
unsigned driver_own_version(void); // That of ltod's LLVM.

// Gives a command with the NULL that exec wants.
char **driver_argv(text_list command, struct arena *arena);
