// A slice is all that one source module gives to one backend's import.
#pragma once

#include "daemon/worker/bridge/api/bridge.h"

G_BEGIN_DECLS

// Loads `bitcode` as the job's module number `source`, prepares it as importing
// does, and removes what LLVM's IR mover would not read. The result is not
// valid IR; it can be canonicalized and written out.
//
// `facts` is a copy of the job's. Those about the source's locals are removed
// from it, as the slice shows their effect, and the rest are sorted.
int bridge_slice(struct bridge *bridge, const struct job *job, uint32_t source,
                 struct span bitcode, GByteArray *facts, LLVMModuleRef *out,
                 struct error *err);

// A hash of what a function's instructions do, good enough to explain a miss.
uint64_t bridge_function_hash(LLVMValueRef function);

G_END_DECLS
