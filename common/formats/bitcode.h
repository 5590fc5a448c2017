// The outline of a bitcode file, read without LLVM.
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

G_BEGIN_DECLS

enum { BITCODE_MAGIC_BYTES = 4 };

struct bitcode {
  char producer[64]; // Of the first module, such as "LLVM22.1.8"; may be empty.
  size_t module_count;
  // Both are empty if the producer stored no symbol table.
  struct span symbol_table;
  struct span string_table;
};

// Whether `data` starts as raw or wrapped bitcode does.
bool bitcode_has_magic(struct span data);

// Returns the bitstream, which some producers put behind a header.
struct span bitcode_unwrap(struct span data);

// The spans point into `data`. The error does not name the file.
int bitcode_read(struct span data, struct bitcode *bitcode, struct error *err);

// Whether the producer is a later major release of LLVM than ours.
bool bitcode_is_newer(const struct bitcode *bitcode);

// Returns `file` if it is bitcode, the bitcode in it if it is a fat object, or
// else nothing.
struct span bitcode_find(struct span file);

G_END_DECLS
