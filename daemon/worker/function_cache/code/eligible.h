// Which modules and functions may reuse machine code. The answers depend on the
// module and the options alone, never on what is cached.
#pragma once

#include "common/records/job.h"

#include <llvm-c/Core.h>

// Returns why no function of the module may, or NULL.
const char *code_module_obstacle(LLVMModuleRef module, const struct job *job,
                                 struct arena *arena);

bool code_function_is_eligible(LLVMValueRef function);
