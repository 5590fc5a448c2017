// A view of a little-endian ELF file, which may lie at any alignment. The
// records of a 32-bit file are given in their 64-bit form. To edit one, see
// elf_object.h.
#pragma once

#include "common/base/span.h"

#include <elf.h>

G_BEGIN_DECLS

struct elf_file {
  struct span file;
  Elf64_Ehdr header;
  size_t section_count;
  bool is_32_bit;
};

// Returns false for any other kind of file.
bool elf_file_open(struct span file, struct elf_file *elf);

// These give zeroes or nothing for what is out of bounds.
Elf64_Shdr elf_file_section(const struct elf_file *elf, size_t index);
struct span elf_file_contents(const struct elf_file *elf, size_t index);
const char *elf_file_section_name(const struct elf_file *elf, size_t index);
size_t elf_file_names_section(const struct elf_file *elf);
struct span elf_file_named_section(const struct elf_file *elf,
                                   const char *name);
size_t elf_file_section_of_type(const struct elf_file *elf, uint32_t type);

struct elf_symbol_table {
  size_t section;
  size_t first_global;
  size_t count;
  struct span entries;
  struct span names;
  bool is_32_bit;
};

// Those of a shared library are its dynamic symbols.
struct elf_symbol_table elf_file_symbols(const struct elf_file *elf);

// Fills `symbol`, and returns its name. `index` must be below the count.
const char *elf_file_symbol(const struct elf_symbol_table *symbols,
                            size_t index, Elf64_Sym *symbol);

G_END_DECLS
