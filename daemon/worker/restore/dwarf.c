// Rewrites each debug section that needs it, then moves what points into them.
#include "daemon/worker/restore/dwarf.h"

#include <stdlib.h>

#define SHT_LLVM_CREL 0x40000014

struct rewrite *dwarf_rewrite(struct dwarf *dwarf,
                              const struct elf_section *section) {
  return dwarf->rewrites[section - dwarf->elf.sections.at] =
             rewrite_new(section->data);
}

bool dwarf_section_is(const struct elf_section *section, const char *name) {
  if (section->header.sh_type != SHT_PROGBITS ||
      !g_str_has_prefix(section->name, name))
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

static int compare_offset(const void *offset, const void *reloc) {
  uint64_t a = *(const size_t *)offset;
  uint64_t b = ((const struct elf_reloc *)reloc)->offset;
  return (a > b) - (a < b);
}

// Whatever leads into a debug section is four bytes wide.
static uint64_t addend_of(const struct elf *elf,
                          const struct elf_section *relocs,
                          const struct elf_reloc *reloc) {
  return relocs->header.sh_type == SHT_REL
             ? word_at(elf->sections.at[relocs->header.sh_info].data,
                       reloc->offset)
             : (uint64_t)reloc->addend;
}

bool dwarf_follow(const struct dwarf *dwarf, const struct elf_section *section,
                  size_t offset, uint64_t *position) {
  const struct elf *elf = &dwarf->elf;
  const struct elf_section *relocs = &elf->sections.at[section->reloc_section];
  const struct elf_reloc *reloc =
      relocs->relocs.count
          ? bsearch(&offset, relocs->relocs.at, relocs->relocs.count,
                    sizeof *reloc, compare_offset)
          : NULL;
  if (!reloc)
    return false;
  const struct elf_symbol *symbol = &elf->symbols.at[reloc->symbol];
  *position =
      dwarf_position(symbol->section,
                     (uint32_t)(symbol->value + addend_of(elf, relocs, reloc)));
  return true;
}

// Whether the section hides offsets that would have to move.
static bool is_opaque(const struct elf_section *section) {
  bool is_packed = section->header.sh_type == SHT_LLVM_CREL ||
                   (section->header.sh_flags & SHF_COMPRESSED);
  return (is_packed && strstr(section->name, ".debug_")) ||
         g_str_has_prefix(section->name, ".apple_");
}

static bool restore_debug_section(struct dwarf *dwarf,
                                  const struct elf_section *section) {
  if (is_opaque(section))
    return false;
  if (!g_str_has_prefix(section->name, ".debug_"))
    return true;
  if (dwarf_section_is(section, ".debug_line"))
    return dwarf_restore_lines(dwarf, section);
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

static bool patch_addend(struct dwarf *dwarf, uint32_t index, uint64_t offset,
                         uint64_t addend) {
  const struct elf_section *section = &dwarf->elf.sections.at[index];
  if (!dwarf->rewrites[index])
    rewrite_keep(dwarf_rewrite(dwarf, section), section->data.size);
  struct rewrite *rewrite = dwarf->rewrites[index];
  if (!rewrite_distance(rewrite, 0, &offset) || offset + 4 > rewrite->out->len)
    return false;
  memcpy(rewrite->out->data + offset, &addend, 4);
  return true;
}

static bool move_relocations(struct dwarf *dwarf, struct elf_section *relocs) {
  uint32_t home = relocs->header.sh_info;
  FOR_EACH (reloc, relocs->relocs) {
    const struct elf_symbol *symbol = &dwarf->elf.symbols.at[reloc->symbol];
    const struct rewrite *target = rewrite_of(dwarf, symbol->section);
    if (target) {
      uint64_t addend = addend_of(&dwarf->elf, relocs, reloc);
      if (!rewrite_distance(target, symbol->value, &addend) ||
          (relocs->header.sh_type == SHT_REL &&
           !patch_addend(dwarf, home, reloc->offset, addend)))
        return false;
      reloc->addend = (int64_t)addend;
    }
    if (dwarf->rewrites[home] &&
        !rewrite_distance(dwarf->rewrites[home], 0, &reloc->offset))
      return false;
  }
  return true;
}

// Gives the sections their new contents, and moves what points into them.
static bool commit_rewrites(struct dwarf *dwarf) {
  struct elf *elf = &dwarf->elf;
  FOR_EACH (section, elf->sections)
    if (elf_holds_relocs(section) && !move_relocations(dwarf, section))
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
