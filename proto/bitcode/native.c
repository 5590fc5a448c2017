#include "proto/bitcode/native.h"

static struct span slice(struct span file, uint64_t offset, uint64_t size) {
  return offset > file.size || size > file.size - offset
             ? span_of(NULL, 0)
             : span_of(file.data + offset, size);
}

static const char *text_at(struct span table, size_t offset) {
  return offset < table.size && !table.data[table.size - 1]
             ? (const char *)table.data + offset
             : "";
}

bool native_open(struct span file, struct native *native) {
  *native = (struct native){.file = file};
  Elf64_Ehdr *header = &native->header;
  if (file.size < sizeof *header)
    return false;
  memcpy(header, file.data, sizeof *header);
  if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
      header->e_ident[EI_CLASS] != ELFCLASS64 ||
      header->e_ident[EI_DATA] != ELFDATA2LSB ||
      !slice(file, header->e_shoff, sizeof(Elf64_Shdr)).size)
    return false;
  // A count that does not fit in the header is in the first section.
  native->section_count = 1;
  native->section_count =
      header->e_shnum ? header->e_shnum : native_section(native, 0).sh_size;
  return native->section_count <=
         (file.size - header->e_shoff) / sizeof(Elf64_Shdr);
}

Elf64_Shdr native_section(const struct native *native, size_t index) {
  Elf64_Shdr section = {0};
  if (index < native->section_count)
    memcpy(&section,
           native->file.data + native->header.e_shoff +
               (index * sizeof section),
           sizeof section);
  return section;
}

struct span native_contents(const struct native *native, size_t index) {
  Elf64_Shdr section = native_section(native, index);
  return slice(native->file, section.sh_offset, index ? section.sh_size : 0);
}

struct span native_named_section(const struct native *native,
                                 const char *name) {
  size_t names_index = native->header.e_shstrndx == SHN_XINDEX
                           ? native_section(native, 0).sh_link
                           : native->header.e_shstrndx;
  struct span names = native_contents(native, names_index);
  for (size_t i = 1; i < native->section_count; i++)
    if (strcmp(text_at(names, native_section(native, i).sh_name), name) == 0)
      return native_contents(native, i);
  return span_of(NULL, 0);
}

size_t native_section_of_type(const struct native *native, uint32_t type) {
  // Symbol tables come last, after what may be thousands of sections.
  for (size_t i = native->section_count; i > 1; i--)
    if (native_section(native, i - 1).sh_type == type)
      return i - 1;
  return 0;
}

struct native_symbols native_symbols(const struct native *native) {
  size_t index = native_section_of_type(
      native, native->header.e_type == ET_DYN ? SHT_DYNSYM : SHT_SYMTAB);
  Elf64_Shdr section = native_section(native, index);
  struct span entries = native_contents(native, index);
  return (struct native_symbols){index, section.sh_info,
                                 entries.size / sizeof(Elf64_Sym), entries,
                                 native_contents(native, section.sh_link)};
}

const char *native_symbol(const struct native_symbols *symbols, size_t index,
                          Elf64_Sym *symbol) {
  memcpy(symbol, symbols->entries.data + (index * sizeof *symbol),
         sizeof *symbol);
  return text_at(symbols->names, symbol->st_name);
}
