// Just enough of LLVM's bitstream format to step over blocks, and to read the
// first record of a block that defines its own abbreviations.
#pragma once

#include "proto/base/span.h"

// A read past the end, or of something malformed, sets `failed` and gives 0.
struct bitstream {
  struct span data;
  uint64_t position; // In bits.
  bool failed;
};

struct bitstream_block {
  uint64_t id;
  unsigned abbreviation_width;
  struct span body;
};

// Steps over the next top-level block.
struct bitstream_block bitstream_next_block(struct bitstream *stream);

struct bitstream_record {
  uint8_t values[64]; // The first operands, as characters; the code is first.
  size_t value_count;
  struct span blob;
};

bool bitstream_first_record(const struct bitstream_block *block,
                            struct bitstream_record *record);
