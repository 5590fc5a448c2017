// How much of an object's code has been placed as hot or as cold.
#pragma once

#include "common/records/job.h"

// Gives zeroes for what is not a 64-bit ELF object.
struct text_sizes text_sizes_of(struct span object);
