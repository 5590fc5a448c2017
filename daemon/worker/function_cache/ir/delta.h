// Stores a function's result as its difference from the function: an lz4 block
// with the original body as its dictionary.
//
//   delta = size[4] block      The size of the result, little-endian.
#pragma once

#include "common/base/span.h"

G_BEGIN_DECLS

// Both return NULL if the result is too large, and the second also if `delta`
// is malformed.
GBytes *delta_encode(struct span original, struct span result);
GBytes *delta_decode(struct span original, struct span delta);

G_END_DECLS
