// Starting clang to ask what a command means takes longer than all the rest of
// a cached batch. The meaning of lld's own flags is known.
#pragma once

#include "client/backend/batch.h"

// Returns the arguments of `clang -cc1` that matter to the job's backend, or
// none if its command has a flag or a target that only clang can judge.
text_list plain_command_expand(const struct batch_job *job,
                               struct arena *arena);
