// A view of a little-endian ELF file, which may lie at any alignment. The records
// of a 32-bit file are given in their 64-bit form. To edit one, see elf_object.h.
#pragma once

#include "proto/base/span.h"

#include <elf.h>

G_BEGIN_DECLS

struct native {
  struct span file;
  Elf64_Ehdr header;
  size_t section_count;
  bool is_32_bit;
};

// Returns false for any other kind of file.
bool native_open(struct span file, struct native *native);

// These give zeroes or nothing for what is out of bounds.
Elf64_Shdr native_section(const struct native *native, size_t index);
struct span native_contents(const struct native *native, size_t index);
const char *native_section_name(const struct native *native, size_t index);
size_t native_names_section(const struct native *native);
struct span native_named_section(const struct native *native, const char *name);
size_t native_section_of_type(const struct native *native, uint32_t type);

struct native_symbols {
  size_t section;
  size_t first_global;
  size_t count;
  struct span entries;
  struct span names;
  bool is_32_bit;
};

// Those of a shared library are its dynamic symbols.
struct native_symbols native_symbols(const struct native *native);

// Fills `symbol`, and returns its name. `index` must be below the count.
const char *native_symbol(const struct native_symbols *symbols, size_t index,
                          Elf64_Sym *symbol);

G_END_DECLS
