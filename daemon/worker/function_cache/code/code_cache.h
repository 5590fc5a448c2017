// Code generation that reuses the machine code of unchanged functions.
#pragma once

#include "daemon/worker/runtime/run.h"

// Gives the same object as bridge_codegen, and notes what it reused in the
// run's result.
int code_cache_generate(struct run *run, struct bridge *bridge,
                        LLVMModuleRef module, GBytes **object,
                        struct error *err);
