// Reads an object into the model, checking every offset and index.
#include "common/formats/elf_object.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static bool read_sections(struct arena *arena, struct elf *elf) {
  const struct elf_file *native = &elf->native;
  elf->strings = (uint32_t)elf_file_names_section(native);
  if (elf_file_section(native, elf->strings).sh_type != SHT_STRTAB)
    return false;
  list_alloc(arena, elf->sections, native->section_count);
  uint64_t total_bytes = 0;
  for (uint32_t i = 0; i < elf->sections.count; i++) {
    struct elf_section *section = &elf->sections.at[i];
    const Elf64_Shdr *header = &section->header;
    section->header = elf_file_section(native, i);
    section->name = elf_file_section_name(native, i);
    if (i && header->sh_type != SHT_NOBITS) {
      section->data = elf_file_contents(native, i);
      if (section->data.size != header->sh_size)
        return false;
    }
    // Overlapping sections could make a small file cost much memory.
    total_bytes += section->data.size;
    if (total_bytes > native->file.size ||
        header->sh_addralign > native->file.size ||
        (header->sh_type == SHT_SYMTAB && header->sh_link != elf->strings))
      return false;
  }
  return elf->strings;
}

static bool read_symbols(struct arena *arena, struct elf *elf) {
  const struct elf_file *native = &elf->native;
  struct elf_symbol_table table = elf_file_symbols(native);
  struct span extended = elf_file_contents(
      native, elf_file_section_of_type(native, SHT_SYMTAB_SHNDX));
  for (size_t i = 0; i < table.count; i++) {
    Elf64_Sym raw;
    const char *name = elf_file_symbol(&table, i, &raw);
    uint32_t section = raw.st_shndx;
    bool is_reserved = section >= SHN_LORESERVE && section != SHN_XINDEX;
    if (section == SHN_XINDEX) {
      if (i >= extended.size / sizeof section)
        return false;
      memcpy(&section, extended.data + (i * sizeof section), sizeof section);
    }
    if (!is_reserved && section >= elf->sections.count)
      return false;
    list_push(arena, elf->symbols,
              (struct elf_symbol){name, raw.st_value, raw.st_size,
                                  is_reserved ? ELF_RESERVED(section) : section,
                                  raw.st_info, raw.st_other});
  }
  return true;
}

static struct elf_reloc reloc_at(const struct elf *elf, const uint8_t *data,
                                 size_t size) {
  if (elf->native.is_32_bit) {
    Elf32_Rela raw = {0};
    memcpy(&raw, data, size);
    return (struct elf_reloc){raw.r_offset, ELF32_R_TYPE(raw.r_info),
                              ELF32_R_SYM(raw.r_info), raw.r_addend};
  }
  Elf64_Rela raw = {0};
  memcpy(&raw, data, size);
  return (struct elf_reloc){raw.r_offset, ELF64_R_TYPE(raw.r_info),
                            ELF64_R_SYM(raw.r_info), raw.r_addend};
}

static bool read_relocs(uint32_t index, struct arena *arena, struct elf *elf) {
  struct elf_section *section = &elf->sections.at[index];
  uint32_t target = section->header.sh_info;
  if (!target || target >= elf->sections.count)
    return false;
  elf->sections.at[target].reloc_section = index;
  size_t size =
      elf_word_bytes(elf) * (section->header.sh_type == SHT_REL ? 2 : 3);
  list_alloc(arena, section->relocs, section->data.size / size);
  for (size_t i = 0; i < section->relocs.count; i++) {
    section->relocs.at[i] =
        reloc_at(elf, section->data.data + (i * size), size);
    if (section->relocs.at[i].symbol >= elf->symbols.count)
      return false;
  }
  return true;
}

int elf_parse(struct span file, struct arena *arena, struct elf *elf,
              struct error *err) {
  *elf = (struct elf){0};
  if (!elf_file_open(file, &elf->native) || elf->native.header.e_type != ET_REL)
    return error_set(err, "not a little-endian ELF relocatable object");
  if (!read_sections(arena, elf))
    return error_set(err, "the object has a malformed section header");
  if (!read_symbols(arena, elf))
    return error_set(err, "the object has a malformed symbol");
  for (uint32_t i = 1; i < elf->sections.count; i++)
    if (elf_holds_relocs(&elf->sections.at[i]) && !read_relocs(i, arena, elf))
      return error_set(err, "the object's section %s is malformed",
                       elf->sections.at[i].name);
  return 0;
}

struct elf_section *elf_find(const struct elf *elf, const char *name) {
  FOR_EACH (section, elf->sections)
    if (strcmp(section->name, name) == 0)
      return section;
  return NULL;
}
