// What we know of a job's LLVM options. A name is without dashes and value.
#pragma once

#include "common/wire/options.h"

// The first option whose name fits the glob pattern, or NULL.
const char *llvm_option_like(const struct options *options,
                             const char *pattern);

// False if no pass over one function, or over its machine code, reads it.
bool llvm_option_reaches_functions(const char *option);

// The first option that is not known to allow the reuse of a function's
// optimized IR, or of its machine code. NULL if there is none.
const char *llvm_option_against_ir(const struct options *options);
const char *llvm_option_against_code(const struct options *options);
