// An editable model of a 64-bit little-endian ELF relocatable object.
//
// Sections and symbols keep their indices, with the null entry first, so data
// that refers to them by index (address-significance tables, CREL) stays valid.
// An edit replaces a name, a span or a list item; nothing is written in place.
#pragma once

#include "proto/base/arena.h"
#include "proto/base/error.h"

#include <elf.h>

G_BEGIN_DECLS

// Reserved section indices of symbols, moved clear of any real index.
#define ELF_RESERVED(shn) (0xffff0000U | (shn))

struct elf_reloc {
  uint64_t offset; // Not checked against the size of the section.
  uint32_t type;
  uint32_t symbol;
  int64_t addend;
};

struct elf_symbol {
  const char *name;
  uint64_t value;
  uint64_t size;
  uint32_t section; // SHN_UNDEF, a real index or ELF_RESERVED().
  uint8_t info;
  uint8_t other;
};

// The writer makes the contents of the symbol table, its string table and its
// extended indices, and of SHT_RELA and SHT_GROUP sections. For those, `data`
// is ignored.
struct elf_section {
  const char *name;
  uint32_t type;
  uint32_t link;
  uint32_t info; // SHT_RELA: the target. SHT_GROUP: the signature symbol.
  uint64_t flags;
  uint64_t align;
  uint64_t entry_size;
  struct span data; // SHT_NOBITS has a size but no bytes.

  LIST(struct elf_reloc) relocs; // Of an SHT_RELA section.
  uint32_t group_flags;          // Of an SHT_GROUP section,
  LIST(uint32_t) members;        // with the indices of its sections.

  uint32_t rela; // The SHT_RELA section that applies to this one, or zero.
};

// The lists may be extended with list_push.
struct elf {
  uint16_t machine;
  uint8_t os_abi;
  uint8_t abi_version;
  uint32_t flags;
  uint32_t strings; // The one SHT_STRTAB section, for all names.
  uint32_t symtab;  // Zero if there is none, as in a .dwo file.
  LIST(struct elf_section) sections;
  LIST(struct elf_symbol) symbols; // Locals must come first.
};

// Names and data point into `file`, which must outlive `elf`. On success every
// section or symbol index in a relocation, group or symbol is in range.
int elf_parse(struct span file, struct arena *arena, struct elf *elf,
              struct error *err);

// Lays the object out afresh. Adds the table of extended indices if needed.
GBytes *elf_write(const struct elf *elf);

// The first section with this name, or NULL.
struct elf_section *elf_find(const struct elf *elf, const char *name);

G_END_DECLS
