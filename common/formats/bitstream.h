// Just enough of LLVM's bitstream format to step over blocks, and to read the
// records of a block that defines its own abbreviations.
#pragma once

#include "common/base/arena.h"

enum {
  BLOCK_MODULE = 8,
  BLOCK_IDENTIFICATION = 13,
  BLOCK_METADATA = 15,
  BLOCK_MODULE_PATHS = 19,
  BLOCK_THIN_SUMMARY = 20,
  BLOCK_STRING_TABLE = 23,
  BLOCK_FULL_SUMMARY = 24,
  BLOCK_SYMBOL_TABLE = 25,
};

// What the first bits of an entry of a block announce.
enum {
  BITSTREAM_END_BLOCK,
  BITSTREAM_ENTER_BLOCK,
  BITSTREAM_DEFINE_ABBREVIATION,
  BITSTREAM_PLAIN_RECORD,
  BITSTREAM_FIRST_ABBREVIATION,
};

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

// Goes through the records and the inner blocks of a block.
struct bitstream_walk {
  struct bitstream stream;
  unsigned abbreviation_width;
  GArray *abbreviations;
  // The current entry.
  bool is_block;
  struct bitstream_block block;
  bool is_plain;  // The record has no abbreviation.
  uint64_t start; // The position of its code.
  uint64_t code;
  GArray *values; // Of uint64_t: the code, then the operands.
  struct span blob;
};

void bitstream_walk_init(struct bitstream_walk *walk,
                         const struct bitstream_block *block);
void bitstream_walk_fini(struct bitstream_walk *walk);
#define auto_bitstream_walk                                                    \
  __attribute__((cleanup(bitstream_walk_fini))) struct bitstream_walk

// Returns false at the end of the block, or once the stream has failed.
bool bitstream_walk_next(struct bitstream_walk *walk);

// Gives the values from `first` on as text.
char *bitstream_text(const GArray *values, size_t first, struct arena *arena);
