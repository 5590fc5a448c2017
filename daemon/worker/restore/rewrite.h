// Writes a section again with some of its bytes replaced.
#pragma once

#include "common/base/span.h"

// A section on its way from `old` to `out`, front to back. Every offset that
// the calls take is one in `old`.
struct rewrite {
  struct span old;
  GByteArray *out;
  uint32_t *moved; // The new offset of each old byte, and of the end.
  size_t done;
};

struct rewrite *rewrite_new(struct span old);
void rewrite_free(struct rewrite *rewrite); // Accepts NULL.

// Copies up to `end`.
void rewrite_keep(struct rewrite *rewrite, size_t end);

// Copies up to `start` and leaves out the bytes from there to `end`. Returns
// `out`, to which the caller appends what takes their place.
GByteArray *rewrite_replace(struct rewrite *rewrite, size_t start, size_t end);

// Overwrites bytes that have been copied already.
void rewrite_patch(struct rewrite *rewrite, size_t offset, uint64_t value,
                   size_t size);

// Copies the rest of a unit from read_unit, and corrects its length.
void rewrite_end_unit(struct rewrite *rewrite, size_t start, size_t end);

// Turns an old distance from `base` into the new one. False if it leads
// outside of what has been copied.
bool rewrite_distance(const struct rewrite *rewrite, uint64_t base,
                      uint64_t *distance);
