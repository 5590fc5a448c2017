// What we know of a job's LLVM options. A name is without dashes and value.
#pragma once

#include "proto/options.h"

// The first option whose name fits the glob pattern, or NULL.
const char *llvm_option_like(const struct options *options,
                             const char *pattern);

// False if no pass over one function, or over its machine code, reads it.
bool llvm_option_reaches_functions(const char *option);

// The two halves of the Function rung.
enum reuse { REUSE_IR, REUSE_CODE };

// The first option that is not known to allow this reuse, or NULL.
const char *llvm_option_against(const struct options *options,
                                enum reuse reuse);
