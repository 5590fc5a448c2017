// Spreads the code generation of one large module over idle cores.
//
// The worker forks. Each fork takes functions from the far end of the module
// and leaves their code in the fragment store, where the worker finds it when
// it gets there. Only the worker writes the object, and a hit gives the same
// bytes as a miss, so the object depends neither on the forks nor on their
// fate.
#pragma once

#include "daemon/worker/runtime/run.h"

typedef struct parallel_codegen parallel_codegen_t;

struct parallel_codegen *parallel_codegen_new(struct run *run);
void parallel_codegen_free(
    struct parallel_codegen *parallel); // Waits for the forks.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(parallel_codegen_t, parallel_codegen_free)

// Call it when a function's machine passes are done. It may fork. In a fork it
// moves that fork's next function into place, or ends the process.
void parallel_codegen_advance(struct parallel_codegen *parallel,
                              LLVMValueRef function, bool compiled);
