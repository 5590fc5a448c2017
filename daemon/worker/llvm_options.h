// Searches a job's LLVM options by name, which is without dashes and value.
#pragma once

#include "proto/options.h"

// The first option whose name fits the glob pattern, or NULL.
const char *llvm_option_like(const struct options *options,
                             const char *pattern);

// The first option whose name fits none of the glob patterns, or NULL.
const char *llvm_option_unlike(const struct options *options,
                               const char *const *patterns, size_t count);
