// lld's LTO, done by the daemon where it can be.
#pragma once

#include "client/lld/command_line.h"

// Runs lld, and returns its exit status.
int lto_link(const struct command_line *command, struct arena *arena);
