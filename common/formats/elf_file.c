#include "common/formats/elf_file.h"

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

static size_t section_bytes(const struct elf_file *elf) {
  return elf->is_32_bit ? sizeof(Elf32_Shdr) : sizeof(Elf64_Shdr);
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

bool elf_file_open(struct span file, struct elf_file *elf) {
  *elf = (struct elf_file){.file = file};
  Elf64_Ehdr *header = &elf->header;
  if (file.size < sizeof *header)
    return false;
  memcpy(header, file.data, sizeof *header);
  if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
      header->e_ident[EI_DATA] != ELFDATA2LSB)
    return false;
  elf->is_32_bit = header->e_ident[EI_CLASS] == ELFCLASS32;
  if (elf->is_32_bit)
    widen_header(header);
  if (!slice(file, header->e_shoff, section_bytes(elf)).size)
    return false;
  // A count that does not fit in the header is in the first section.
  elf->section_count = 1;
  elf->section_count =
      header->e_shnum ? header->e_shnum : elf_file_section(elf, 0).sh_size;
  return elf->section_count <=
         (file.size - header->e_shoff) / section_bytes(elf);
}

Elf64_Shdr elf_file_section(const struct elf_file *elf, size_t index) {
  Elf64_Shdr section = {0};
  if (index < elf->section_count)
    memcpy(&section,
           elf->file.data + elf->header.e_shoff + (index * section_bytes(elf)),
           section_bytes(elf));
  if (!elf->is_32_bit)
    return section;
  Elf32_Shdr narrow;
  memcpy(&narrow, &section, sizeof narrow);
  return (Elf64_Shdr){narrow.sh_name,   narrow.sh_type,   narrow.sh_flags,
                      narrow.sh_addr,   narrow.sh_offset, narrow.sh_size,
                      narrow.sh_link,   narrow.sh_info,   narrow.sh_addralign,
                      narrow.sh_entsize};
}

struct span elf_file_contents(const struct elf_file *elf, size_t index) {
  Elf64_Shdr section = elf_file_section(elf, index);
  return slice(elf->file, section.sh_offset, index ? section.sh_size : 0);
}

size_t elf_file_names_section(const struct elf_file *elf) {
  return elf->header.e_shstrndx == SHN_XINDEX ? elf_file_section(elf, 0).sh_link
                                              : elf->header.e_shstrndx;
}

const char *elf_file_section_name(const struct elf_file *elf, size_t index) {
  return text_at(elf_file_contents(elf, elf_file_names_section(elf)),
                 elf_file_section(elf, index).sh_name);
}

struct span elf_file_named_section(const struct elf_file *elf,
                                   const char *name) {
  for (size_t i = 1; i < elf->section_count; i++)
    if (strcmp(elf_file_section_name(elf, i), name) == 0)
      return elf_file_contents(elf, i);
  return span_of(NULL, 0);
}

size_t elf_file_section_of_type(const struct elf_file *elf, uint32_t type) {
  // Symbol tables come last, after what may be thousands of sections.
  for (size_t i = elf->section_count; i > 1; i--)
    if (elf_file_section(elf, i - 1).sh_type == type)
      return i - 1;
  return 0;
}

struct elf_symbol_table elf_file_symbols(const struct elf_file *elf) {
  size_t index = elf_file_section_of_type(
      elf, elf->header.e_type == ET_DYN ? SHT_DYNSYM : SHT_SYMTAB);
  Elf64_Shdr section = elf_file_section(elf, index);
  struct span entries = elf_file_contents(elf, index);
  size_t entry_bytes = elf->is_32_bit ? sizeof(Elf32_Sym) : sizeof(Elf64_Sym);
  return (struct elf_symbol_table){index,
                                   section.sh_info,
                                   entries.size / entry_bytes,
                                   entries,
                                   elf_file_contents(elf, section.sh_link),
                                   elf->is_32_bit};
}

const char *elf_file_symbol(const struct elf_symbol_table *symbols,
                            size_t index, Elf64_Sym *symbol) {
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
