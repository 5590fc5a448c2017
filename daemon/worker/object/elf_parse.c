// Reads an object into the model, checking every offset and index.
#include "daemon/worker/object/elf.h"

#include "proto/base/limits.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);
G_STATIC_ASSERT(sizeof(struct elf_reloc) == sizeof(Elf64_Rela));

// Allocates a list with the spare room that list_push expects.
#define list_reserve(arena, list, n)                                           \
  ((list).count = (n),                                                         \
   (list).at = arena_alloc(arena, room_for((list).count), sizeof *(list).at))

static size_t room_for(size_t count) {
  return (size_t)1 << g_bit_storage(MAX(count, 1) - 1);
}

static bool slice(struct span file, uint64_t offset, uint64_t size,
                  struct span *out) {
  if (offset > file.size || size > file.size - offset)
    return false;
  *out = span_of(file.data + offset, size);
  return true;
}

static uint32_t word_at(struct span words, size_t index) {
  uint32_t word = 0;
  memcpy(&word, words.data + (index * sizeof word), sizeof word);
  return word;
}

static Elf64_Shdr header_at(struct span table, size_t index) {
  Elf64_Shdr header;
  memcpy(&header, table.data + (index * sizeof header), sizeof header);
  return header;
}

// Reads the file header, and finds the section headers and the names.
static bool read_header(struct span file, struct elf *elf, struct span *table,
                        struct span *names) {
  Elf64_Ehdr header;
  if (file.size < sizeof header)
    return false;
  memcpy(&header, file.data, sizeof header);
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_ident[EI_DATA] != ELFDATA2LSB || header.e_type != ET_REL ||
      header.e_shentsize != sizeof(Elf64_Shdr) ||
      !slice(file, header.e_shoff, sizeof(Elf64_Shdr), table))
    return false;
  Elf64_Shdr first = header_at(*table, 0);
  uint64_t count = header.e_shnum ? header.e_shnum : first.sh_size;
  elf->machine = header.e_machine;
  elf->os_abi = header.e_ident[EI_OSABI];
  elf->abi_version = header.e_ident[EI_ABIVERSION];
  elf->flags = header.e_flags;
  elf->strings =
      header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx;
  if (count > file.size || !elf->strings || elf->strings >= count ||
      !slice(file, header.e_shoff, count * sizeof(Elf64_Shdr), table))
    return false;
  Elf64_Shdr strings = header_at(*table, elf->strings);
  return strings.sh_type == SHT_STRTAB && strings.sh_size &&
         slice(file, strings.sh_offset, strings.sh_size, names) &&
         !names->data[names->size - 1];
}

static bool read_sections(struct span file, struct span table,
                          struct span names, struct elf *elf) {
  elf->sections.at[0].name = "";
  uint64_t total_bytes = 0;
  for (uint32_t i = 1; i < elf->sections.count; i++) {
    Elf64_Shdr header = header_at(table, i);
    if (header.sh_name >= names.size || header.sh_addralign > LIMIT_BLOB_BYTES)
      return false;
    struct elf_section *section = &elf->sections.at[i];
    *section = (struct elf_section){
        .name = (const char *)names.data + header.sh_name,
        .type = header.sh_type,
        .link = header.sh_link,
        .info = header.sh_info,
        .flags = header.sh_flags,
        .align = header.sh_addralign,
        .entry_size = header.sh_entsize,
        .data.size = header.sh_size,
    };
    if (section->type == SHT_NOBITS)
      continue;
    // Overlapping sections could make a small file cost much memory.
    total_bytes += header.sh_size;
    if (!slice(file, header.sh_offset, header.sh_size, &section->data) ||
        total_bytes > file.size)
      return false;
    if (section->type == SHT_SYMTAB) {
      if (elf->symtab || section->link != elf->strings)
        return false;
      elf->symtab = i;
    }
  }
  return true;
}

static struct span extended_indices(const struct elf *elf) {
  for (size_t i = 0; i < elf->sections.count; i++)
    if (elf->sections.at[i].type == SHT_SYMTAB_SHNDX)
      return elf->sections.at[i].data;
  return span_of(NULL, 0);
}

static bool read_symbols(struct span names, struct arena *arena,
                         struct elf *elf) {
  struct span table = elf->sections.at[elf->symtab].data;
  struct span extended = extended_indices(elf);
  list_reserve(arena, elf->symbols, table.size / sizeof(Elf64_Sym));
  for (size_t i = 0; i < elf->symbols.count; i++) {
    Elf64_Sym raw;
    memcpy(&raw, table.data + (i * sizeof raw), sizeof raw);
    uint32_t section = raw.st_shndx;
    bool is_reserved = section >= SHN_LORESERVE && section != SHN_XINDEX;
    if (section == SHN_XINDEX) {
      if (i >= extended.size / sizeof section)
        return false;
      section = word_at(extended, i);
    }
    if (raw.st_name >= names.size ||
        (!is_reserved && section >= elf->sections.count))
      return false;
    elf->symbols.at[i] = (struct elf_symbol){
        .name = (const char *)names.data + raw.st_name,
        .value = raw.st_value,
        .size = raw.st_size,
        .section = is_reserved ? ELF_RESERVED(section) : section,
        .info = raw.st_info,
        .other = raw.st_other,
    };
  }
  return true;
}

static bool read_relocs(uint32_t index, struct arena *arena, struct elf *elf) {
  struct elf_section *section = &elf->sections.at[index];
  if (!section->info || section->info >= elf->sections.count)
    return false;
  elf->sections.at[section->info].rela = index;
  list_reserve(arena, section->relocs, section->data.size / sizeof(Elf64_Rela));
  memcpy(section->relocs.at, section->data.data,
         section->relocs.count * sizeof(Elf64_Rela));
  FOR_EACH (reloc, section->relocs)
    if (reloc->symbol >= elf->symbols.count)
      return false;
  return true;
}

static bool read_group(uint32_t index, struct arena *arena, struct elf *elf) {
  struct elf_section *section = &elf->sections.at[index];
  size_t words = section->data.size / sizeof(uint32_t);
  if (!words || section->info >= elf->symbols.count)
    return false;
  section->group_flags = word_at(section->data, 0);
  list_reserve(arena, section->members, words - 1);
  for (size_t i = 1; i < words; i++) {
    uint32_t member = word_at(section->data, i);
    if (member >= elf->sections.count)
      return false;
    section->members.at[i - 1] = member;
  }
  return true;
}

int elf_parse(struct span file, struct arena *arena, struct elf *elf,
              struct error *err) {
  *elf = (struct elf){0};
  struct span table;
  struct span names;
  if (!read_header(file, elf, &table, &names))
    return error_set(err, "not a 64-bit little-endian ELF relocatable object");
  list_reserve(arena, elf->sections, table.size / sizeof(Elf64_Shdr));
  if (!read_sections(file, table, names, elf))
    return error_set(err, "the object has a malformed section header");
  if (!read_symbols(names, arena, elf))
    return error_set(err, "the object has a malformed symbol");
  for (uint32_t i = 1; i < elf->sections.count; i++) {
    const struct elf_section *section = &elf->sections.at[i];
    if ((section->type == SHT_RELA && !read_relocs(i, arena, elf)) ||
        (section->type == SHT_GROUP && !read_group(i, arena, elf)))
      return error_set(err, "the object's section %s is malformed",
                       section->name);
  }
  return 0;
}

struct elf_section *elf_find(const struct elf *elf, const char *name) {
  for (size_t i = 0; i < elf->sections.count; i++)
    if (strcmp(elf->sections.at[i].name, name) == 0)
      return &elf->sections.at[i];
  return NULL;
}
