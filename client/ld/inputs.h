// Looks at a link's inputs before the linker does, for what the plugin
// interface hides and a right program depends on: the symbols of linker
// scripts, and the common and absolute symbols of native objects.
#pragma once

#include "client/ld/command.h"

int inputs_scan(struct command *command, struct error *err);
