// Restores the lines in .debug_info and .debug_types. Each section is read once
// for its entries, and then written with their real lines and new codes.
#include "daemon/worker/restore/dwarf.h"
#include "daemon/worker/restore/dwarf_abbrev.h"

#include <stdlib.h>

enum { DW_TAG_base_type = 0x24, DW_TAG_subprogram = 0x2e };
enum { DW_AT_specification = 0x47, DW_AT_GNU_dwo_id = 0x2131 };

enum {
  DW_UT_compile = 1,
  DW_UT_type = 2,
  DW_UT_skeleton = 4,
  DW_UT_split_compile = 5,
  DW_UT_split_type = 6,
};

struct entry {
  uint32_t start;
  uint32_t code_end;
  uint32_t code;
  uint32_t line_at; // Zero if it has no placeholder.
  uint32_t line;
  uint32_t declaration; // The offset of a function's declaration, or zero.
};

// A four-byte field that holds the distance of an entry from `base`.
struct reference {
  uint32_t at;
  uint32_t base;
};

struct unit_extent {
  struct dwarf_unit *unit;
  size_t end;
  size_t entry_count;
};

// One section.
struct info {
  struct dwarf *dwarf;
  struct abbreviations *table;
  const struct elf_section *section;
  struct rewrite *rewrite;
  LIST(struct unit_extent) units;
  LIST(struct entry) entries;
  LIST(struct reference) references;
  struct dwarf_unit *unit; // The one being read.
  size_t address_size;
};

static void add_reference(struct info *info, size_t at, size_t base) {
  list_push(info->dwarf->arena, info->references,
            (struct reference){(uint32_t)at, (uint32_t)base});
}

static void read_dwo_id(struct info *info, struct reader *in) {
  info->unit->id = read_fixed(in, 8);
  info->unit->is_skeleton = info->dwarf->split != NULL;
}

// Gives the offset in the section that the reference at `in` leads to.
static uint32_t read_reference(struct info *info, struct reader *in,
                               uint64_t form, bool needs_target) {
  size_t at = in->at;
  uint32_t base = form == DW_FORM_ref4 ? info->unit->start : 0;
  uint32_t target = base + (uint32_t)read_fixed(in, 4);
  add_reference(info, at, base);
  uint64_t position = 0;
  return form == DW_FORM_ref_addr && needs_target &&
                 dwarf_follow(info->dwarf, info->section, at, &position)
             ? (uint32_t)position
             : target;
}

static bool read_attributes(struct info *info, struct reader *in,
                            struct entry *entry) {
  const struct abbreviation *abbreviation =
      &info->table->old.at[entry->code - 1];
  FOR_EACH (attribute, abbreviation->attributes) {
    uint64_t form = attribute->form;
    if (form == DW_FORM_ref4 || form == DW_FORM_ref_addr) {
      bool is_declaration = attribute->name == DW_AT_specification &&
                            abbreviation->tag == DW_TAG_subprogram;
      uint32_t target = read_reference(info, in, form, is_declaration);
      if (is_declaration)
        entry->declaration = target;
    } else if (attribute_is_hidden_line(attribute)) {
      entry->line_at = (uint32_t)in->at;
      if (!lookup_line(info->dwarf->lookup, read_fixed(in, 4), &entry->line))
        return false;
    } else if (form == DW_FORM_data8 && attribute->name == DW_AT_GNU_dwo_id) {
      read_dwo_id(info, in);
    } else if (form == DW_FORM_addr) {
      read_skip(in, info->address_size);
    } else {
      dwarf_skip_form(in, form);
    }
  }
  return !in->failed;
}

static bool read_entry(struct info *info, struct reader *in) {
  struct entry entry = {.start = (uint32_t)in->at};
  uint64_t code = read_uleb(in);
  if (!code || code > info->table->old.count)
    return !code;
  entry.code = (uint32_t)code;
  entry.code_end = (uint32_t)in->at;
  if (!read_attributes(info, in, &entry))
    return false;
  list_push(info->dwarf->arena, info->entries, entry);
  return true;
}

static bool read_unit_header(struct info *info, struct reader *in) {
  uint64_t version = read_fixed(in, 2);
  uint64_t type = dwarf_section_is(info->section, ".debug_types")
                      ? DW_UT_type
                      : DW_UT_compile;
  if (version == 5) {
    type = read_fixed(in, 1);
    info->address_size = read_fixed(in, 1);
  }
  read_skip(in, 4); // The offset of the abbreviations.
  if (version != 5)
    info->address_size = read_fixed(in, 1);
  if (type == DW_UT_type || type == DW_UT_split_type) {
    info->unit->id = read_fixed(in, 8);
    add_reference(info, in->at, info->unit->start);
    read_skip(in, 4);
  } else if (type == DW_UT_skeleton || type == DW_UT_split_compile) {
    read_dwo_id(info, in);
  } else if (type != DW_UT_compile) {
    return false;
  }
  return !in->failed && (version == 4 || version == 5);
}

static bool read_next_unit(struct info *info, struct reader *section) {
  struct dwarf *dwarf = info->dwarf;
  struct dwarf_unit *unit = arena_alloc(dwarf->arena, 1, sizeof *unit);
  unit->section = info->rewrite;
  unit->start = (uint32_t)section->at;
  unit->position = dwarf_position(
      (uint32_t)(info->section - dwarf->elf.sections.at), unit->start);
  info->unit = unit;
  size_t first_entry = info->entries.count;
  struct reader in = read_unit(section);
  if (!read_unit_header(info, &in))
    return false;
  while (reader_more(&in))
    if (!read_entry(info, &in))
      return false;
  list_push(
      dwarf->arena, info->units,
      (struct unit_extent){unit, in.end, info->entries.count - first_entry});
  g_hash_table_insert(dwarf->units_by_position, &unit->position, unit);
  g_hash_table_insert(dwarf->units_by_id, &unit->id, unit);
  return true;
}

static int compare_start(const void *start, const void *entry) {
  uint32_t a = *(const uint32_t *)start;
  uint32_t b = ((const struct entry *)entry)->start;
  return (a > b) - (a < b);
}

// A definition has no line if its declaration has the same, in whatever file.
static enum line_form form_of(const struct info *info,
                              const struct entry *entry) {
  const struct entry *declaration =
      entry->line_at && entry->declaration
          ? bsearch(&entry->declaration, info->entries.at, info->entries.count,
                    sizeof *entry, compare_start)
          : NULL;
  if (declaration && declaration->line == entry->line)
    return LINE_ABSENT;
  return (entry->line > UINT8_MAX) + (entry->line > UINT16_MAX);
}

static bool write_entry(struct info *info, const struct entry *entry) {
  enum line_form form = form_of(info, entry);
  uint32_t code = abbreviations_use(info->table, entry->code, form);
  if (code != entry->code)
    write_uleb(rewrite_replace(info->rewrite, entry->start, entry->code_end),
               code);
  if (entry->line_at)
    write_fixed(
        rewrite_replace(info->rewrite, entry->line_at, entry->line_at + 4),
        entry->line, form == LINE_ABSENT ? 0 : 1U << form);
  return code;
}

// Location expressions hold the offsets of the base types that LLVM puts first
// in a unit. They move only if a code there grows or shrinks.
static bool keeps_base_types(const struct info *info,
                             const struct unit_extent *extent,
                             const struct entry *entries) {
  for (size_t i = 1; i < extent->entry_count; i++) {
    if (info->table->old.at[entries[i].code - 1].tag != DW_TAG_base_type)
      break;
    uint64_t old = entries[i].start - extent->unit->start;
    uint64_t new = old;
    if (!rewrite_distance(info->rewrite, extent->unit->start, &new) ||
        new != old)
      return false;
  }
  return true;
}

static bool write_units(struct info *info) {
  const struct entry *entries = info->entries.at;
  if (!entries)
    return true;
  FOR_EACH (extent, info->units) {
    for (size_t i = 0; i < extent->entry_count; i++)
      if (!write_entry(info, &entries[i]))
        return false;
    rewrite_end_unit(info->rewrite, extent->unit->start, extent->end);
    if (!extent->entry_count || !keeps_base_types(info, extent, entries))
      return false;
    entries += extent->entry_count;
  }
  return true;
}

static bool restore_section(struct dwarf *dwarf, struct abbreviations *table,
                            const struct elf_section *section) {
  struct info info = {dwarf, table, section, dwarf_rewrite(dwarf, section)};
  struct reader in = reader_of(section->data);
  while (reader_more(&in))
    if (!read_next_unit(&info, &in))
      return false;
  if (!write_units(&info))
    return false;
  FOR_EACH (reference, info.references) {
    uint64_t distance = word_at(section->data, reference->at);
    if (!rewrite_distance(info.rewrite, reference->base, &distance))
      return false;
    rewrite_patch(info.rewrite, reference->at, distance, 4);
  }
  return true;
}

static bool restore_sections(struct dwarf *dwarf, struct abbreviations *table,
                             bool of_types) {
  FOR_EACH (section, dwarf->elf.sections) {
    bool is_info = dwarf_section_is(section, ".debug_info");
    bool has_types = is_info ? (section->header.sh_flags & SHF_GROUP) != 0
                             : dwarf_section_is(section, ".debug_types");
    if ((is_info || has_types) && has_types == of_types &&
        !restore_section(dwarf, table, section))
      return false;
  }
  return true;
}

bool dwarf_restore_info(struct dwarf *dwarf) {
  __attribute__((cleanup(abbreviations_fini))) struct abbreviations table = {0};
  FOR_EACH (section, dwarf->elf.sections) {
    if (!dwarf_section_is(section, ".debug_abbrev") || !section->data.size)
      continue;
    if (table.out)
      return false; // LLVM writes one table, which all units share.
    GByteArray *out =
        rewrite_replace(dwarf_rewrite(dwarf, section), 0, section->data.size);
    if (!abbreviations_init(&table, section->data, dwarf->arena, out))
      return false;
  }
  // LLVM lays out type units before compile units.
  return restore_sections(dwarf, &table, true) &&
         restore_sections(dwarf, &table, false) &&
         (!table.out || abbreviations_finish(&table));
}
