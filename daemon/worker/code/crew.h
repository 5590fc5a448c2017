// Spreads the code generation of one large module over idle cores.
//
// The worker forks. Each copy takes functions from the far end of the module
// and leaves their code in the fragment store, where the worker finds it when
// it gets there. Only the worker writes the object, and a hit gives the same
// bytes as a miss, so the object depends neither on the copies nor on their
// fate.
#pragma once

#include "daemon/worker/run.h"

typedef struct crew crew_t;

struct crew *crew_new(struct run *run);
void crew_free(struct crew *crew); // Waits for the copies.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(crew_t, crew_free)

// Call it when a function's machine passes are done. It may fork. In a copy it
// moves that copy's next function into place, or ends the process.
void crew_advance(struct crew *crew, LLVMValueRef function, bool compiled);
