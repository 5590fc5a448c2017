// Reads and writes the numbers and strings of debug sections.
#pragma once

#include "common/base/span.h"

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

// Zero if it is out of bounds.
static inline uint32_t word_at(struct span data, uint64_t offset) {
  struct reader in = reader_of(data);
  read_skip(&in, offset);
  return (uint32_t)read_fixed(&in, 4);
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
