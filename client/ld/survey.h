// Looks at a link's inputs before a linker is chosen, for what that linker
// would miss or hide from the plugin.
#pragma once

#include "client/ld/command.h"

// Fills in `command`. An input that cannot be read is left for the linker to
// report; only a missing dependent library is an error here.
int survey_inputs(struct command *command, struct error *err);
