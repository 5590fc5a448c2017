// An editable model of a relocatable object that LLVM has written, on top of
// the view in elf_file.h. An object that is written with no edit has its old
// bytes.
//
// Sections and symbols keep their indices, with the null entry first, so data
// that refers to them by index (groups, address-significance tables, CREL)
// stays valid. An edit replaces a name, a span or a list item.
#pragma once

#include "common/base/arena.h"
#include "common/base/error.h"
#include "common/formats/elf_file.h"

G_BEGIN_DECLS

// Reserved section indices of symbols, moved clear of any real index.
#define ELF_RESERVED(shn) (0xffff0000U | (shn))

struct elf_reloc {
  uint64_t offset; // Not checked against the size of the section.
  uint32_t type;
  uint32_t symbol;
  int64_t addend; // SHT_REL has none: it is in the section's data.
};

struct elf_symbol {
  const char *name;
  uint64_t value;
  uint64_t size;
  uint32_t section; // SHN_UNDEF, a real index or ELF_RESERVED().
  uint8_t info;
  uint8_t other;
};

// The writer makes the contents of the string table, of the symbol table and
// its extended indices, and of relocation sections. For those, `data` is
// ignored.
struct elf_section {
  const char *name;
  Elf64_Shdr header;             // As it was read.
  struct span data;              // Empty for SHT_NOBITS.
  LIST(struct elf_reloc) relocs; // Of an SHT_REL or SHT_RELA section.
  uint32_t reloc_section;        // The one that applies to this, or zero.
};

struct elf {
  struct elf_file native;
  uint32_t strings; // The one SHT_STRTAB section, for all names.
  LIST(struct elf_section) sections;
  // None in a .dwo file. Global symbols may be added with list_push.
  LIST(struct elf_symbol) symbols;
};

// Names and data point into `file`, which must outlive `elf`. On success every
// section or symbol index in a relocation or symbol is in range.
int elf_parse(struct span file, struct arena *arena, struct elf *elf,
              struct error *err);

GBytes *elf_write(const struct elf *elf);

// The first section with this name, or NULL.
struct elf_section *elf_find(const struct elf *elf, const char *name);

static inline bool elf_holds_relocs(const struct elf_section *section) {
  return section->header.sh_type == SHT_REL ||
         section->header.sh_type == SHT_RELA;
}

// A relocation has two words, or three with an addend.
static inline size_t elf_word_bytes(const struct elf *elf) {
  return elf->native.is_32_bit ? sizeof(Elf32_Word) : sizeof(Elf64_Xword);
}

G_END_DECLS
