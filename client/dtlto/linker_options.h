// lld takes many LTO options that it leaves out of its job file. They are read
// from its command line instead, so that none is ignored.
#pragma once

#include "client/backend/batch.h"

// If lld started this process, adds its options to `batch`.
void linker_options_recover(struct batch *batch, struct arena *arena);
