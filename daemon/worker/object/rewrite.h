// Reading a section, and writing it again with some of its bytes replaced.
#pragma once

#include "proto/base/arena.h"

// Reads little-endian data. A read past `end` sets `failed`, which stays set,
// and yields zero, so one check can follow many reads.
struct reader {
  const uint8_t *data;
  size_t at;
  size_t end;
  bool failed;
};

static inline struct reader reader_of(struct span data) {
  return (struct reader){.data = data.data, .end = data.size};
}

static inline bool reader_more(const struct reader *in) {
  return in->at < in->end;
}

// Returns false, for use in a return statement.
static inline bool reader_fail(struct reader *in) {
  in->failed = true;
  in->at = in->end;
  return false;
}

static inline bool read_skip(struct reader *in, uint64_t size) {
  if (size > in->end - in->at)
    return reader_fail(in);
  in->at += size;
  return true;
}

// `size` is from one to eight.
static inline uint64_t read_fixed(struct reader *in, size_t size) {
  uint64_t value = 0;
  if (read_skip(in, size))
    memcpy(&value, in->data + in->at - size, size);
  return value;
}

uint64_t read_uleb(struct reader *in);
int64_t read_sleb(struct reader *in);
void read_skip_string(struct reader *in);

// Reads a DWARF 32 length, and moves `in` past that many bytes. The result
// reads just those, with the same offsets.
struct reader read_unit(struct reader *in);

void write_fixed(GByteArray *out, uint64_t value, size_t size);
void write_uleb(GByteArray *out, uint64_t value);
void write_sleb(GByteArray *out, int64_t value);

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
