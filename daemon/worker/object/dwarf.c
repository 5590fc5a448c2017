// Rewrites each debug section that needs it, then moves what points into them.
#include "daemon/worker/object/dwarf.h"

#define SHT_LLVM_CREL 0x40000014

struct rewrite *dwarf_rewrite(struct dwarf *dwarf,
                              const struct elf_section *section) {
  return dwarf->rewrites[section - dwarf->elf.sections.at] =
             rewrite_new(section->data);
}

bool dwarf_section_is(const struct elf_section *section, const char *name) {
  if (section->type != SHT_PROGBITS || !g_str_has_prefix(section->name, name))
    return false;
  const char *rest = section->name + strlen(name);
  return !*rest || g_str_equal(rest, ".dwo");
}

void dwarf_fini(struct dwarf *dwarf) {
  if (!dwarf->rewrites)
    return;
  for (size_t i = 0; i < dwarf->elf.sections.count; i++)
    rewrite_free(dwarf->rewrites[i]);
  g_hash_table_unref(dwarf->units_by_position);
  g_hash_table_unref(dwarf->units_by_id);
}

// Whether the section hides offsets that would have to move.
static bool is_opaque(const struct elf_section *section) {
  bool is_packed = section->type == SHT_LLVM_CREL || section->type == SHT_REL ||
                   (section->flags & SHF_COMPRESSED);
  return (is_packed && strstr(section->name, ".debug_")) ||
         g_str_has_prefix(section->name, ".apple_");
}

// In an object these offsets are relocations, but a .dwo file has none.
static bool correct_string_offsets(struct dwarf *dwarf,
                                   const struct rewrite *strings) {
  const struct elf_section *section =
      elf_find(&dwarf->elf, ".debug_str_offsets.dwo");
  if (!section || !dwarf_section_is(section, ".debug_str_offsets"))
    return true;
  if (dwarf->rewrites[section - dwarf->elf.sections.at])
    return false;
  struct rewrite *offsets = dwarf_rewrite(dwarf, section);
  rewrite_keep(offsets, section->data.size);
  struct reader in = reader_of(section->data);
  read_skip(&in, dwarf->version >= 5 ? 8 : 0); // The header.
  while (reader_more(&in)) {
    size_t at = in.at;
    uint64_t offset = read_fixed(&in, 4);
    if (in.failed || !rewrite_distance(strings, 0, &offset))
      return false;
    rewrite_patch(offsets, at, offset, 4);
  }
  return true;
}

// Debug strings hold the name of the .dwo file, and of functions that passes
// have made and named after another.
static bool restore_strings(struct dwarf *dwarf,
                            const struct elf_section *section) {
  struct occurrence found = {0};
  if (!lookup_next_name(dwarf->lookup, section->data, &found))
    return true;
  bool has_hashes = elf_find(&dwarf->elf, ".debug_names") != NULL;
  struct rewrite *strings = dwarf_rewrite(dwarf, section);
  do {
    bool is_symbol = found.start && section->data.data[found.start - 1];
    if (is_symbol && has_hashes)
      return false;
    span_append(rewrite_replace(strings, found.start, found.end), found.real);
  } while (lookup_next_name(dwarf->lookup, section->data, &found));
  rewrite_keep(strings, section->data.size);
  return correct_string_offsets(dwarf, strings);
}

static bool restore_debug_section(struct dwarf *dwarf,
                                  const struct elf_section *section) {
  if (is_opaque(section))
    return false;
  if (!g_str_has_prefix(section->name, ".debug_"))
    return true;
  if (dwarf_section_is(section, ".debug_line"))
    return dwarf_restore_lines(dwarf, section);
  if (dwarf_section_is(section, ".debug_str"))
    return restore_strings(dwarf, section);
  if (dwarf_section_is(section, ".debug_names"))
    return dwarf_restore_name_index(dwarf, section);
  if (dwarf_section_is(section, ".debug_pubnames") ||
      dwarf_section_is(section, ".debug_pubtypes"))
    return dwarf_restore_public_names(dwarf, section, false);
  if (dwarf_section_is(section, ".debug_gnu_pubnames") ||
      dwarf_section_is(section, ".debug_gnu_pubtypes"))
    return dwarf_restore_public_names(dwarf, section, true);
  return true;
}

static const struct rewrite *rewrite_of(const struct dwarf *dwarf,
                                        uint32_t section) {
  return section < dwarf->elf.sections.count ? dwarf->rewrites[section] : NULL;
}

static bool move_relocations(struct dwarf *dwarf, struct elf_section *rela) {
  const struct rewrite *patched = rewrite_of(dwarf, rela->info);
  FOR_EACH (reloc, rela->relocs) {
    const struct elf_symbol *symbol = &dwarf->elf.symbols.at[reloc->symbol];
    const struct rewrite *target = rewrite_of(dwarf, symbol->section);
    uint64_t addend = (uint64_t)reloc->addend;
    if ((patched && !rewrite_distance(patched, 0, &reloc->offset)) ||
        (target && !rewrite_distance(target, symbol->value, &addend)))
      return false;
    reloc->addend = (int64_t)addend;
  }
  return true;
}

// Gives the sections their new contents, and moves what points into them.
static bool commit_rewrites(struct dwarf *dwarf) {
  struct elf *elf = &dwarf->elf;
  FOR_EACH (section, elf->sections)
    if (!move_relocations(dwarf, section))
      return false;
  FOR_EACH (symbol, elf->symbols) {
    const struct rewrite *home = rewrite_of(dwarf, symbol->section);
    if (home && !rewrite_distance(home, 0, &symbol->value))
      return false;
  }
  for (size_t i = 0; i < elf->sections.count; i++)
    if (dwarf->rewrites[i])
      elf->sections.at[i].data = span_of_array(dwarf->rewrites[i]->out);
  return true;
}

int dwarf_restore(struct dwarf *dwarf, struct error *err) {
  struct elf *elf = &dwarf->elf;
  dwarf->rewrites =
      arena_alloc(dwarf->arena, elf->sections.count, sizeof *dwarf->rewrites);
  dwarf->units_by_position = g_hash_table_new(g_int64_hash, g_int64_equal);
  dwarf->units_by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
  if (!dwarf_restore_info(dwarf))
    return error_set(err, "cannot lay out the debug entries again");
  FOR_EACH (section, elf->sections)
    if (!restore_debug_section(dwarf, section))
      return error_set(err, "cannot rewrite section %s", section->name);
  if (!commit_rewrites(dwarf))
    return error_set(err, "a reference leads outside of a debug section");
  return 0;
}
