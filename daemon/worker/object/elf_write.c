// Writes the model as an object: the file header, each section's contents in
// index order, then the section headers.
#include "daemon/worker/object/elf.h"

// Linkers align by the headers; in the file, tables only need to be readable.
#define MAX_FILE_ALIGN 16

struct writer {
  const struct elf *elf;
  GByteArray *out;
  GByteArray *names;
  Elf64_Shdr *headers;
  size_t header_count;
  Elf64_Sym *symbols;
  uint32_t *extended; // The section of each symbol that says SHN_XINDEX.
  bool needs_extended;
};

static void append(GByteArray *out, const void *data, size_t size) {
  span_append(out, span_of(data, size));
}

static void pad(GByteArray *out, uint64_t align) {
  static const uint8_t zeros[MAX_FILE_ALIGN];
  align = CLAMP(align, 1, MAX_FILE_ALIGN);
  append(out, zeros, (align - (out->len % align)) % align);
}

// Adds `name`, or shares the end of `outer`, which is at `outer_offset`. That
// covers .rela.text.f, .text.f and f without sorting.
static uint32_t add_name(struct writer *writer, const char *name,
                         const char *outer, uint32_t outer_offset) {
  if (!*name)
    return 0;
  size_t size = strlen(name);
  if (outer_offset && g_str_has_suffix(outer, name))
    return outer_offset + (uint32_t)(strlen(outer) - size);
  uint32_t offset = writer->names->len;
  append(writer->names, name, size + 1);
  return offset;
}

static void name_sections(struct writer *writer) {
  const struct elf_section *sections = writer->elf->sections.at;
  size_t count = writer->elf->sections.count;
  Elf64_Shdr *headers = writer->headers;
  for (size_t i = 1; i < count; i++) {
    if (sections[i].type != SHT_RELA)
      continue;
    uint32_t target = sections[i].info;
    headers[i].sh_name = add_name(writer, sections[i].name, NULL, 0);
    headers[target].sh_name = add_name(writer, sections[target].name,
                                       sections[i].name, headers[i].sh_name);
  }
  for (size_t i = 1; i < count; i++)
    if (!headers[i].sh_name)
      headers[i].sh_name =
          add_name(writer, sections[i].name, sections[i - 1].name,
                   headers[i - 1].sh_name);
}

static void encode_symbols(struct writer *writer) {
  const struct elf *elf = writer->elf;
  for (size_t i = 0; i < elf->symbols.count; i++) {
    const struct elf_symbol *symbol = &elf->symbols.at[i];
    uint32_t home = symbol->section < elf->sections.count ? symbol->section : 0;
    writer->symbols[i] = (Elf64_Sym){
        .st_name = add_name(writer, symbol->name, elf->sections.at[home].name,
                            writer->headers[home].sh_name),
        .st_info = symbol->info,
        .st_other = symbol->other,
        .st_shndx =
            home < SHN_LORESERVE ? (uint16_t)symbol->section : SHN_XINDEX,
        .st_value = symbol->value,
        .st_size = symbol->size,
    };
    if (home >= SHN_LORESERVE) {
      writer->extended[i] = home;
      writer->needs_extended = true;
    }
  }
}

static uint32_t count_locals(const struct elf *elf) {
  uint32_t count = 0;
  while (count < elf->symbols.count &&
         ELF64_ST_BIND(elf->symbols.at[count].info) == STB_LOCAL)
    count++;
  return count;
}

static void write_contents(struct writer *writer, size_t index,
                           const struct elf_section *section) {
  GByteArray *out = writer->out;
  size_t symbol_count = writer->elf->symbols.count;
  if (index == writer->elf->strings) {
    span_append(out, span_of_array(writer->names));
  } else if (section->type == SHT_SYMTAB) {
    append(out, writer->symbols, symbol_count * sizeof(Elf64_Sym));
  } else if (section->type == SHT_SYMTAB_SHNDX) {
    append(out, writer->extended, symbol_count * sizeof(uint32_t));
  } else if (section->type == SHT_RELA) {
    append(out, section->relocs.at, section->relocs.count * sizeof(Elf64_Rela));
  } else if (section->type == SHT_GROUP) {
    append(out, &section->group_flags, sizeof(uint32_t));
    append(out, section->members.at, section->members.count * sizeof(uint32_t));
  } else if (section->type != SHT_NOBITS) {
    span_append(out, section->data);
  }
}

static void write_section(struct writer *writer, size_t index,
                          const struct elf_section *section) {
  pad(writer->out, section->align);
  size_t start = writer->out->len;
  write_contents(writer, index, section);
  writer->headers[index] = (Elf64_Shdr){
      .sh_name = writer->headers[index].sh_name,
      .sh_type = section->type,
      .sh_flags = section->flags,
      .sh_offset = start,
      .sh_size = section->type == SHT_NOBITS ? section->data.size
                                             : writer->out->len - start,
      .sh_link = section->link,
      .sh_info = section->type == SHT_SYMTAB ? count_locals(writer->elf)
                                             : section->info,
      .sh_addralign = section->align,
      .sh_entsize = section->entry_size,
  };
}

static void add_extended_indices(struct writer *writer) {
  for (size_t i = 0; i < writer->elf->sections.count; i++)
    if (writer->elf->sections.at[i].type == SHT_SYMTAB_SHNDX)
      return;
  struct elf_section table = {.type = SHT_SYMTAB_SHNDX,
                              .link = writer->elf->symtab,
                              .align = sizeof(uint32_t),
                              .entry_size = sizeof(uint32_t)};
  size_t index = writer->header_count++;
  writer->headers[index].sh_name = add_name(writer, ".symtab_shndx", NULL, 0);
  write_section(writer, index, &table);
}

// Counts too large for the file header go into the null section's header.
static void write_headers(struct writer *writer) {
  const struct elf *elf = writer->elf;
  size_t count = writer->header_count;
  if (count >= SHN_LORESERVE)
    writer->headers[0].sh_size = count;
  if (elf->strings >= SHN_LORESERVE)
    writer->headers[0].sh_link = elf->strings;
  pad(writer->out, sizeof(uint64_t));
  Elf64_Ehdr header = {
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                  EV_CURRENT, elf->os_abi, elf->abi_version},
      .e_type = ET_REL,
      .e_machine = elf->machine,
      .e_version = EV_CURRENT,
      .e_shoff = writer->out->len,
      .e_flags = elf->flags,
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = count < SHN_LORESERVE ? count : 0,
      .e_shstrndx = elf->strings < SHN_LORESERVE ? elf->strings : SHN_XINDEX,
  };
  append(writer->out, writer->headers, count * sizeof(Elf64_Shdr));
  memcpy(writer->out->data, &header, sizeof header);
}

GBytes *elf_write(const struct elf *elf) {
  g_autoptr(GByteArray) names = g_byte_array_new();
  g_autofree Elf64_Shdr *headers = g_new0(Elf64_Shdr, elf->sections.count + 1);
  g_autofree Elf64_Sym *symbols = g_new(Elf64_Sym, elf->symbols.count + 1);
  g_autofree uint32_t *extended = g_new0(uint32_t, elf->symbols.count + 1);
  struct writer writer = {.elf = elf,
                          .out = g_byte_array_new(),
                          .names = names,
                          .headers = headers,
                          .header_count = elf->sections.count,
                          .symbols = symbols,
                          .extended = extended};
  g_byte_array_set_size(writer.out, sizeof(Elf64_Ehdr));
  append(names, "", 1);
  name_sections(&writer);
  encode_symbols(&writer);
  if (writer.needs_extended)
    add_extended_indices(&writer);
  for (size_t i = 1; i < elf->sections.count; i++)
    write_section(&writer, i, &elf->sections.at[i]);
  write_headers(&writer);
  return g_byte_array_free_to_bytes(writer.out);
}
