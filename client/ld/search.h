// Finds the files that a link names, as linkers do. All return NULL if there is
// no such file.
#pragma once

#include "client/ld/command.h"

// The file of "-l<name>".
const char *search_library(const struct command *command, const char *name,
                           bool is_static);

// A file that lies where `name` says, or else on the library path.
const char *search_file(const struct command *command, const char *name);

// A file that `script` names.
const char *search_for_script(const struct command *command, const char *script,
                              const char *name);
