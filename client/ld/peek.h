// Looks into a link's inputs before the linker does. A file that is missing or
// forbidden is left for the linker to report. But one that the system fails to
// give us now may be readable then, so that sets the command's `read_failure`.
#pragma once

#include "client/ld/command.h"

int peek_open(struct command *command, const char *path);     // Or -1.
GBytes *peek_file(struct command *command, const char *path); // Or NULL.

// For a call on the file that has just failed and set errno.
void peek_failed(struct command *command, const char *path);
