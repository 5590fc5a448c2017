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

static size_t section_bytes(const struct native *native) {
  return native->is_32_bit ? sizeof(Elf32_Shdr) : sizeof(Elf64_Shdr);
}

// Keeps only the type, and what leads to the sections.
static void widen_header(Elf64_Ehdr *header) {
  Elf32_Ehdr narrow;
  memcpy(&narrow, header, sizeof narrow);
  *header = (Elf64_Ehdr){.e_type = narrow.e_type,
                         .e_shoff = narrow.e_shoff,
                         .e_shnum = narrow.e_shnum,
                         .e_shstrndx = narrow.e_shstrndx};
}

bool native_open(struct span file, struct native *native) {
  *native = (struct native){.file = file};
  Elf64_Ehdr *header = &native->header;
  if (file.size < sizeof *header)
    return false;
  memcpy(header, file.data, sizeof *header);
  if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
      header->e_ident[EI_DATA] != ELFDATA2LSB)
    return false;
  native->is_32_bit = header->e_ident[EI_CLASS] == ELFCLASS32;
  if (native->is_32_bit)
    widen_header(header);
  if (!slice(file, header->e_shoff, section_bytes(native)).size)
    return false;
  // A count that does not fit in the header is in the first section.
  native->section_count = 1;
  native->section_count =
      header->e_shnum ? header->e_shnum : native_section(native, 0).sh_size;
  return native->section_count <=
         (file.size - header->e_shoff) / section_bytes(native);
}

Elf64_Shdr native_section(const struct native *native, size_t index) {
  Elf64_Shdr section = {0};
  if (index < native->section_count)
    memcpy(&section,
           native->file.data + native->header.e_shoff +
               (index * section_bytes(native)),
           section_bytes(native));
  if (!native->is_32_bit)
    return section;
  Elf32_Shdr narrow;
  memcpy(&narrow, &section, sizeof narrow);
  return (Elf64_Shdr){narrow.sh_name,   narrow.sh_type,   narrow.sh_flags,
                      narrow.sh_addr,   narrow.sh_offset, narrow.sh_size,
                      narrow.sh_link,   narrow.sh_info,   narrow.sh_addralign,
                      narrow.sh_entsize};
}

struct span native_contents(const struct native *native, size_t index) {
  Elf64_Shdr section = native_section(native, index);
  return slice(native->file, section.sh_offset, index ? section.sh_size : 0);
}

size_t native_names_section(const struct native *native) {
  return native->header.e_shstrndx == SHN_XINDEX
             ? native_section(native, 0).sh_link
             : native->header.e_shstrndx;
}

const char *native_section_name(const struct native *native, size_t index) {
  return text_at(native_contents(native, native_names_section(native)),
                 native_section(native, index).sh_name);
}

struct span native_named_section(const struct native *native,
                                 const char *name) {
  for (size_t i = 1; i < native->section_count; i++)
    if (strcmp(native_section_name(native, i), name) == 0)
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
  size_t entry_bytes =
      native->is_32_bit ? sizeof(Elf32_Sym) : sizeof(Elf64_Sym);
  return (struct native_symbols){index,
                                 section.sh_info,
                                 entries.size / entry_bytes,
                                 entries,
                                 native_contents(native, section.sh_link),
                                 native->is_32_bit};
}

const char *native_symbol(const struct native_symbols *symbols, size_t index,
                          Elf64_Sym *symbol) {
  if (symbols->is_32_bit) {
    Elf32_Sym narrow;
    memcpy(&narrow, symbols->entries.data + (index * sizeof narrow),
           sizeof narrow);
    *symbol = (Elf64_Sym){narrow.st_name,  narrow.st_info,  narrow.st_other,
                          narrow.st_shndx, narrow.st_value, narrow.st_size};
  } else {
    memcpy(symbol, symbols->entries.data + (index * sizeof *symbol),
           sizeof *symbol);
  }
  return text_at(symbols->names, symbol->st_name);
}
