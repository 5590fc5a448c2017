// Corrects the tables that find entries by name, once the entries have moved.
#include "daemon/worker/restore/dwarf.h"

enum { DW_IDX_compile_unit = 1, DW_IDX_type_unit = 2, DW_IDX_die_offset = 3 };

// A table whose size stays the same.
struct table {
  struct dwarf *dwarf;
  struct rewrite *section;
  const struct elf_section *old;
};

static struct table table_of(struct dwarf *dwarf,
                             const struct elf_section *section) {
  struct rewrite *rewrite = dwarf_rewrite(dwarf, section);
  rewrite_keep(rewrite, section->data.size);
  return (struct table){dwarf, rewrite, section};
}

// Reads the offset of a unit, which a relocation holds. NULL if there is none.
static const struct dwarf_unit *read_unit_offset(struct table *table,
                                                 struct reader *in) {
  uint64_t position = 0;
  bool is_found = dwarf_follow(table->dwarf, table->old, in->at, &position);
  read_skip(in, 4);
  return is_found
             ? g_hash_table_lookup(table->dwarf->units_by_position, &position)
             : NULL;
}

static const struct dwarf_unit *split_unit(const struct table *table,
                                           uint64_t id) {
  const struct dwarf *split = table->dwarf->split;
  return split ? g_hash_table_lookup(split->units_by_id, &id) : NULL;
}

// The unit that has the entries which a table lists under `unit`.
static const struct dwarf_unit *home_of(const struct table *table,
                                        const struct dwarf_unit *unit) {
  return unit && unit->is_skeleton ? split_unit(table, unit->id) : unit;
}

// Corrects the four bytes at `in`, which are a distance from the unit's start.
static bool correct(struct table *table, struct reader *in,
                    const struct dwarf_unit *unit) {
  size_t at = in->at;
  uint64_t distance = read_fixed(in, 4);
  if (in->failed || !unit ||
      !rewrite_distance(unit->section, unit->start, &distance))
    return false;
  rewrite_patch(table->section, at, distance, 4);
  return true;
}

bool dwarf_restore_public_names(struct dwarf *dwarf,
                                const struct elf_section *section,
                                bool has_kinds) {
  struct table table = table_of(dwarf, section);
  struct reader sets = reader_of(section->data);
  while (reader_more(&sets)) {
    struct reader in = read_unit(&sets);
    read_skip(&in, 2); // The version.
    const struct dwarf_unit *unit = read_unit_offset(&table, &in);
    if (!correct(&table, &in, unit)) // The unit's size.
      return false;
    // A zero offset ends the set.
    while (in.end - in.at > 4) {
      if (!correct(&table, &in, home_of(&table, unit)))
        return false;
      read_skip(&in, has_kinds ? 1 : 0);
      read_skip_string(&in);
    }
  }
  return true;
}

struct name_index {
  struct table table;
  LIST(const struct dwarf_unit *) units; // Compile units, then type units.
  uint64_t compile_unit_count;
  LIST(struct reader) abbreviations; // Each at its attributes, by code.
  // The old and new offset of the current name's previous entry, or zeroes.
  uint32_t old_offset;
  uint32_t new_offset;
};

static bool read_abbreviations(struct name_index *index, struct reader in) {
  uint64_t code = 0;
  while ((code = read_uleb(&in))) {
    if (code != index->abbreviations.count + 1)
      return false;
    read_uleb(&in); // The tag.
    list_push(index->table.dwarf->arena, index->abbreviations, in);
    while (read_uleb(&in))
      read_uleb(&in);
    read_uleb(&in);
  }
  return !in.failed;
}

// Leaves `in` at the first entry.
static bool read_index_header(struct name_index *index, struct reader *in) {
  struct table *table = &index->table;
  if (read_fixed(in, 4) != 5) // The version, and padding.
    return false;
  index->compile_unit_count = read_fixed(in, 4);
  uint64_t local_count = index->compile_unit_count + read_fixed(in, 4);
  uint64_t unit_count = local_count + read_fixed(in, 4);
  uint64_t bucket_count = read_fixed(in, 4);
  uint64_t name_count = read_fixed(in, 4);
  uint64_t abbreviation_bytes = read_fixed(in, 4);
  read_skip(in, read_fixed(in, 4)); // The augmentation string.
  for (uint64_t i = 0; i < unit_count && !in->failed; i++) {
    const struct dwarf_unit *unit =
        i < local_count ? home_of(table, read_unit_offset(table, in))
                        : split_unit(table, read_fixed(in, 8));
    list_push(table->dwarf->arena, index->units, unit);
  }
  // A name has a string offset, an entry offset and, with buckets, a hash.
  read_skip(in, 4 * (bucket_count + (name_count * (bucket_count ? 3 : 2))));
  struct reader abbreviations = *in;
  read_skip(in, abbreviation_bytes);
  abbreviations.end = in->at;
  return !in->failed && read_abbreviations(index, abbreviations);
}

static uint64_t read_constant(struct reader *in, uint64_t form) {
  size_t start = in->at;
  dwarf_skip_form(in, form);
  struct reader value = {in->data, start, in->at, false};
  return read_fixed(&value, CLAMP(in->at - start, 1, 8));
}

// LLVM sorts the entries of a name by their offsets, even across units.
static bool keeps_order(struct name_index *index, size_t at) {
  const struct rewrite *section = index->table.section;
  uint32_t old = word_at(section->old, at);
  uint32_t new = word_at(span_of_array(section->out), at);
  bool is_kept = old == index->old_offset ? new >= index->new_offset
                                          : new > index->new_offset;
  index->old_offset = old;
  index->new_offset = new;
  return is_kept;
}

static bool correct_entry(struct name_index *index, struct reader attributes,
                          struct reader *in) {
  uint64_t unit = 0; // A table of one unit does not name it.
  bool is_in_type_unit = false;
  struct reader offset = {0};
  uint64_t name = 0;
  while ((name = read_uleb(&attributes))) {
    uint64_t form = read_uleb(&attributes);
    if (name == DW_IDX_die_offset && form == DW_FORM_ref4)
      offset = *in;
    uint64_t value = read_constant(in, form);
    if (name == DW_IDX_type_unit) {
      unit = index->compile_unit_count + value;
      is_in_type_unit = true;
    } else if (name == DW_IDX_compile_unit && !is_in_type_unit) {
      unit = value;
    }
  }
  size_t at = offset.at;
  return !in->failed && unit < index->units.count &&
         correct(&index->table, &offset, index->units.at[unit]) &&
         keeps_order(index, at);
}

bool dwarf_restore_name_index(struct dwarf *dwarf,
                              const struct elf_section *section) {
  struct name_index index = {.table = table_of(dwarf, section)};
  struct reader whole = reader_of(section->data);
  struct reader in = read_unit(&whole);
  if (reader_more(&whole) || !read_index_header(&index, &in))
    return false;
  while (reader_more(&in)) {
    uint64_t code = read_uleb(&in); // Zero ends the entries of a name.
    if (!code)
      index.old_offset = index.new_offset = 0;
    else if (code > index.abbreviations.count ||
             !correct_entry(&index, index.abbreviations.at[code - 1], &in))
      return false;
  }
  return true;
}
