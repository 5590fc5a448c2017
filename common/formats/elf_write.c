// Writes the model with the layout and the string table that LLVM would give
// it: the file header, the sections in their old order, then the section
// headers.
#include "common/formats/elf_object.h"

#include <stdlib.h>

struct writer {
  const struct elf *elf;
  GByteArray *out;
  GByteArray *strings;
  Elf64_Shdr *headers;
  uint32_t *symbol_names;
};

struct name {
  struct span text;
  uint32_t *offset;
};

static void append(GByteArray *out, const void *data, size_t size) {
  span_append(out, span_of(data, size));
}

static void pad(GByteArray *out, uint64_t align) {
  size_t start = out->len;
  size_t size = align ? (align - (start % align)) % align : 0;
  g_byte_array_set_size(out, (guint)(start + size));
  memset(out->data + start, 0, size);
}

static size_t common_end(struct span a, struct span b) {
  size_t size = 0;
  while (size < MIN(a.size, b.size) &&
         a.data[a.size - size - 1] == b.data[b.size - size - 1])
    size++;
  return size;
}

// Descending, read from the end, so a name follows those that end in it.
static int compare_names(const void *first, const void *second) {
  struct span a = ((const struct name *)first)->text;
  struct span b = ((const struct name *)second)->text;
  size_t same = common_end(a, b);
  return (same < b.size ? b.data[b.size - same - 1] : -1) -
         (same < a.size ? a.data[a.size - same - 1] : -1);
}

static void make_strings(struct writer *writer) {
  const struct elf *elf = writer->elf;
  size_t count = 0;
  g_autofree struct name *names =
      g_new(struct name, elf->sections.count + elf->symbols.count);
  for (size_t i = 0; i < elf->sections.count; i++)
    names[count++] = (struct name){span_of_text(elf->sections.at[i].name),
                                   &writer->headers[i].sh_name};
  for (size_t i = 0; i < elf->symbols.count; i++)
    names[count++] = (struct name){span_of_text(elf->symbols.at[i].name),
                                   &writer->symbol_names[i]};
  qsort(names, count, sizeof *names, compare_names);
  append(writer->strings, "", 1);
  for (size_t i = 0; i < count; i++) {
    struct span text = names[i].text;
    if (text.size && (!i || common_end(names[i - 1].text, text) < text.size))
      append(writer->strings, text.data, text.size + 1);
    *names[i].offset = text.size ? writer->strings->len - text.size - 1 : 0;
  }
}

static bool is_extended(const struct elf_symbol *symbol) {
  return symbol->section >= SHN_LORESERVE && symbol->section < ELF_RESERVED(0);
}

static void write_symbols(struct writer *writer) {
  const uint32_t *name = writer->symbol_names;
  FOR_EACH (symbol, writer->elf->symbols) {
    uint16_t section = is_extended(symbol) ? SHN_XINDEX : symbol->section;
    Elf32_Sym narrow = {*name,        symbol->value, symbol->size,
                        symbol->info, symbol->other, section};
    Elf64_Sym wide = {*name++, symbol->info,  symbol->other,
                      section, symbol->value, symbol->size};
    if (writer->elf->native.is_32_bit)
      append(writer->out, &narrow, sizeof narrow);
    else
      append(writer->out, &wide, sizeof wide);
  }
}

static void write_extended_indices(struct writer *writer) {
  FOR_EACH (symbol, writer->elf->symbols) {
    uint32_t section = is_extended(symbol) ? symbol->section : 0;
    append(writer->out, &section, sizeof section);
  }
}

static void write_relocs(struct writer *writer,
                         const struct elf_section *section) {
  size_t size = elf_word_bytes(writer->elf) *
                (section->header.sh_type == SHT_REL ? 2 : 3);
  FOR_EACH (reloc, section->relocs) {
    Elf32_Rela narrow = {reloc->offset,
                         ELF32_R_INFO(reloc->symbol, reloc->type),
                         (Elf32_Sword)reloc->addend};
    Elf64_Rela wide = {reloc->offset, ELF64_R_INFO(reloc->symbol, reloc->type),
                       reloc->addend};
    append(writer->out,
           writer->elf->native.is_32_bit ? (void *)&narrow : (void *)&wide,
           size);
  }
}

static void write_section(struct writer *writer,
                          const struct elf_section *section) {
  size_t index = section - writer->elf->sections.at;
  Elf64_Shdr *header = &writer->headers[index];
  pad(writer->out, header->sh_addralign);
  header->sh_offset = writer->out->len;
  if (index == writer->elf->strings)
    span_append(writer->out, span_of_array(writer->strings));
  else if (header->sh_type == SHT_SYMTAB)
    write_symbols(writer);
  else if (header->sh_type == SHT_SYMTAB_SHNDX)
    write_extended_indices(writer);
  else if (elf_holds_relocs(section))
    write_relocs(writer, section);
  else
    span_append(writer->out, section->data);
  if (header->sh_type != SHT_NOBITS)
    header->sh_size = writer->out->len - header->sh_offset;
}

// An empty section comes before the one that starts at the same offset.
static int compare_places(const void *first, const void *second) {
  const struct elf_section *a = *(const struct elf_section *const *)first;
  const struct elf_section *b = *(const struct elf_section *const *)second;
  if (a->header.sh_offset != b->header.sh_offset)
    return a->header.sh_offset < b->header.sh_offset ? -1 : 1;
  if (!a->data.size != !b->data.size)
    return a->data.size ? 1 : -1;
  return (a > b) - (a < b);
}

static void write_sections(struct writer *writer) {
  size_t count = writer->elf->sections.count - 1;
  g_autofree const struct elf_section **order =
      g_new(const struct elf_section *, count);
  for (size_t i = 0; i < count; i++)
    order[i] = &writer->elf->sections.at[i + 1];
  qsort((void *)order, count, sizeof *order, compare_places);
  for (size_t i = 0; i < count; i++)
    write_section(writer, order[i]);
}

static void write_headers(struct writer *writer) {
  GByteArray *out = writer->out;
  bool is_32_bit = writer->elf->native.is_32_bit;
  size_t word = elf_word_bytes(writer->elf);
  pad(out, word);
  uint64_t offset = out->len;
  memcpy(out->data + (is_32_bit ? offsetof(Elf32_Ehdr, e_shoff)
                                : offsetof(Elf64_Ehdr, e_shoff)),
         &offset, word);
  for (size_t i = 0; i < writer->elf->sections.count; i++) {
    Elf64_Shdr wide = writer->headers[i];
    Elf32_Shdr narrow = {wide.sh_name,   wide.sh_type,   wide.sh_flags,
                         wide.sh_addr,   wide.sh_offset, wide.sh_size,
                         wide.sh_link,   wide.sh_info,   wide.sh_addralign,
                         wide.sh_entsize};
    if (is_32_bit)
      append(out, &narrow, sizeof narrow);
    else
      append(out, &wide, sizeof wide);
  }
}

GBytes *elf_write(const struct elf *elf) {
  struct span old = elf->native.file;
  g_autoptr(GByteArray) strings = g_byte_array_new();
  g_autofree Elf64_Shdr *headers = g_new(Elf64_Shdr, elf->sections.count);
  g_autofree uint32_t *symbol_names = g_new(uint32_t, elf->symbols.count);
  struct writer writer = {elf, g_byte_array_sized_new((guint)old.size), strings,
                          headers, symbol_names};
  for (size_t i = 0; i < elf->sections.count; i++)
    headers[i] = elf->sections.at[i].header;
  make_strings(&writer);
  append(writer.out, old.data,
         elf->native.is_32_bit ? sizeof(Elf32_Ehdr) : sizeof(Elf64_Ehdr));
  write_sections(&writer);
  write_headers(&writer);
  return g_byte_array_free_to_bytes(writer.out);
}
