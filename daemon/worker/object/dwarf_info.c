// Restores the lines in .debug_info and .debug_types.
//
// A placeholder takes four bytes and a real line one or two, so an abbreviation
// with a line becomes up to three, and entries move. The first variant in use
// keeps the old code. Entries before the first line of a unit therefore stay
// where they are, which matters for the base types that LLVM puts there:
// location expressions refer to those by offset.
#include "daemon/worker/object/dwarf.h"

enum {
  DW_AT_decl_line = 0x3b,
  DW_AT_call_line = 0x59,
  DW_AT_GNU_dwo_id = 0x2131,
};

enum {
  DW_UT_compile = 1,
  DW_UT_type = 2,
  DW_UT_skeleton = 4,
  DW_UT_split_compile = 5,
  DW_UT_split_type = 6,
};

// The forms of a line, by the base-two logarithm of their size.
static const uint8_t line_forms[] = {DW_FORM_data1, DW_FORM_data2,
                                     DW_FORM_data4};

struct attribute {
  uint64_t name;
  uint64_t form;
};

struct abbreviation {
  LIST(struct attribute) attributes;
  size_t start; // After its code.
  size_t end;
  size_t line_form_at; // Zero if it has no line.
  bool is_used;
  uint32_t codes[G_N_ELEMENTS(line_forms)]; // Zero until a variant is in use.
};

struct variant {
  const struct abbreviation *of;
  uint8_t line_form;
};

// A four-byte field that holds the distance of an entry from `base`.
struct reference {
  uint32_t at;
  uint32_t base;
};

struct info {
  struct dwarf *dwarf;
  struct rewrite *table; // Of .debug_abbrev, which all units share.
  LIST(struct abbreviation) abbreviations;
  LIST(struct variant) added;
  // Of the section and the unit being read:
  struct rewrite *section;
  LIST(struct reference) references;
  struct dwarf_unit *unit;
  size_t dwo_id_at;
};

static bool is_line(uint64_t name) {
  return name == DW_AT_decl_line || name == DW_AT_call_line;
}

static bool read_abbreviation(struct info *info, struct reader *in) {
  struct abbreviation abbreviation = {.start = in->at};
  read_uleb(in);    // The tag.
  read_skip(in, 1); // Whether it has children.
  for (;;) {
    struct attribute attribute = {.name = read_uleb(in)};
    size_t form_at = in->at;
    attribute.form = read_uleb(in);
    if (!attribute.name)
      break;
    if (attribute.form == DW_FORM_implicit_const)
      read_sleb(in);
    // Only a placeholder needs four bytes. A smaller form holds line zero.
    if (is_line(attribute.name) && attribute.form == DW_FORM_data4) {
      if (abbreviation.line_form_at || in->at != form_at + 1)
        return false;
      abbreviation.line_form_at = form_at;
    }
    list_push(info->dwarf->arena, abbreviation.attributes, attribute);
  }
  abbreviation.end = in->at;
  list_push(info->dwarf->arena, info->abbreviations, abbreviation);
  return !in->failed;
}

// LLVM writes one table, and numbers its entries from one.
static bool read_abbreviations(struct info *info) {
  struct reader in = reader_of(info->table->old);
  uint64_t code = 0;
  while ((code = read_uleb(&in)))
    if (code != info->abbreviations.count + 1 || !read_abbreviation(info, &in))
      return false;
  if (in.failed || reader_more(&in))
    return false;
  size_t terminator =
      info->abbreviations.count
          ? info->abbreviations.at[info->abbreviations.count - 1].end
          : 0;
  rewrite_replace(info->table, terminator, in.end);
  return true;
}

static void append_variants(struct info *info) {
  GByteArray *out = info->table->out;
  uint64_t code = info->abbreviations.count;
  FOR_EACH (variant, info->added) {
    const struct abbreviation *of = variant->of;
    write_uleb(out, ++code);
    size_t start = out->len;
    span_append(
        out, span_of(info->table->old.data + of->start, of->end - of->start));
    out->data[start + of->line_form_at - of->start] = variant->line_form;
  }
  write_uleb(out, 0);
}

static uint32_t variant_code(struct info *info, uint32_t code, unsigned size) {
  struct abbreviation *abbreviation = &info->abbreviations.at[code - 1];
  if (abbreviation->codes[size])
    return abbreviation->codes[size];
  if (abbreviation->is_used) {
    list_push(info->dwarf->arena, info->added,
              (struct variant){abbreviation, line_forms[size]});
    code = (uint32_t)(info->abbreviations.count + info->added.count);
  } else {
    rewrite_patch(info->table, abbreviation->line_form_at, line_forms[size], 1);
    abbreviation->is_used = true;
  }
  return abbreviation->codes[size] = code;
}

static void add_reference(struct info *info, size_t at, size_t base) {
  list_push(info->dwarf->arena, info->references,
            (struct reference){(uint32_t)at, (uint32_t)base});
}

static void read_dwo_id(struct info *info, struct reader *in) {
  info->dwo_id_at = in->at;
  info->unit->id = read_fixed(in, 8);
  info->unit->is_skeleton = info->dwarf->split != NULL;
}

// Moves past the attributes of an entry. Returns where its line is, or zero.
static size_t read_attributes(struct info *info, struct reader *in,
                              const struct abbreviation *abbreviation) {
  size_t line_at = 0;
  FOR_EACH (attribute, abbreviation->attributes) {
    if (attribute->form == DW_FORM_ref4) {
      add_reference(info, in->at, info->unit->start);
    } else if (attribute->form == DW_FORM_ref_addr) {
      // In an object this is zero, and the offset is in a relocation.
      add_reference(info, in->at, 0);
    } else if (attribute->form == DW_FORM_data4 && is_line(attribute->name)) {
      line_at = in->at;
    } else if (attribute->form == DW_FORM_data8 &&
               attribute->name == DW_AT_GNU_dwo_id) {
      read_dwo_id(info, in);
      continue;
    }
    dwarf_skip_form(in, attribute->form);
  }
  return line_at;
}

static uint32_t old_word(const struct info *info, size_t at) {
  struct reader in = reader_of(info->section->old);
  read_skip(&in, at);
  return (uint32_t)read_fixed(&in, 4);
}

static bool restore_entry(struct info *info, struct reader *in) {
  size_t start = in->at;
  uint64_t code = read_uleb(in);
  size_t code_end = in->at;
  if (!code || code > info->abbreviations.count)
    return !code;
  size_t line_at = read_attributes(info, in, &info->abbreviations.at[code - 1]);
  if (in->failed || !line_at)
    return !in->failed;

  uint32_t line = 0;
  if (!lookup_line(info->dwarf->lookup, old_word(info, line_at), &line))
    return false;
  unsigned size = (line > UINT8_MAX) + (line > UINT16_MAX);
  uint32_t new_code = variant_code(info, (uint32_t)code, size);
  if (new_code != code)
    write_uleb(rewrite_replace(info->section, start, code_end), new_code);
  write_fixed(rewrite_replace(info->section, line_at, line_at + 4), line,
              1U << size);
  return true;
}

static bool read_unit_header(struct info *info, struct reader *in,
                             bool in_types_section) {
  uint64_t version = read_fixed(in, 2);
  uint64_t type = in_types_section ? DW_UT_type : DW_UT_compile;
  uint64_t address_size = 0;
  if (version == 5) {
    type = read_fixed(in, 1);
    address_size = read_fixed(in, 1);
  }
  read_skip(in, 4); // The offset of the abbreviations.
  if (version < 5)
    address_size = read_fixed(in, 1);
  if (type == DW_UT_type || type == DW_UT_split_type) {
    info->unit->id = read_fixed(in, 8);
    add_reference(info, in->at, info->unit->start);
    read_skip(in, 4);
  } else if (type == DW_UT_skeleton || type == DW_UT_split_compile) {
    read_dwo_id(info, in);
  } else if (type != DW_UT_compile) {
    return false;
  }
  info->dwarf->version = (uint16_t)version;
  // Version 2 has wider references between units.
  return !in->failed && version >= 3 && version <= 5 && address_size == 8;
}

static bool restore_unit(struct info *info, struct reader *section,
                         uint32_t index, bool in_types_section) {
  struct dwarf *dwarf = info->dwarf;
  struct dwarf_unit *unit = arena_alloc(dwarf->arena, 1, sizeof *unit);
  unit->section = info->section;
  unit->start = (uint32_t)section->at;
  unit->position = dwarf_position(index, unit->start);
  info->unit = unit;
  info->dwo_id_at = 0;

  struct reader in = read_unit(section);
  if (!read_unit_header(info, &in, in_types_section))
    return false;
  while (reader_more(&in))
    if (!restore_entry(info, &in))
      return false;
  rewrite_end_unit(info->section, unit->start, in.end);
  if (info->dwo_id_at)
    rewrite_patch(info->section, info->dwo_id_at, unit->id ^ dwarf->id_salt, 8);
  g_hash_table_insert(dwarf->units_by_position, &unit->position, unit);
  g_hash_table_insert(dwarf->units_by_id, &unit->id, unit);
  return true;
}

static bool restore_section(struct info *info, uint32_t index,
                            bool is_types_section) {
  info->section =
      dwarf_rewrite(info->dwarf, &info->dwarf->elf.sections.at[index]);
  info->references.count = 0;
  struct reader in = reader_of(info->section->old);
  while (reader_more(&in))
    if (!restore_unit(info, &in, index, is_types_section))
      return false;
  FOR_EACH (reference, info->references) {
    uint64_t distance = old_word(info, reference->at);
    if (!rewrite_distance(info->section, reference->base, &distance))
      return false;
    rewrite_patch(info->section, reference->at, distance, 4);
  }
  return true;
}

bool dwarf_restore_info(struct dwarf *dwarf) {
  struct info info = {.dwarf = dwarf};
  FOR_EACH (section, dwarf->elf.sections) {
    if (!dwarf_section_is(section, ".debug_abbrev") || !section->data.size)
      continue;
    if (info.table)
      return false;
    info.table = dwarf_rewrite(dwarf, section);
    if (!read_abbreviations(&info))
      return false;
  }
  for (uint32_t i = 0; i < dwarf->elf.sections.count; i++) {
    const struct elf_section *section = &dwarf->elf.sections.at[i];
    bool is_types = dwarf_section_is(section, ".debug_types");
    if ((is_types || dwarf_section_is(section, ".debug_info")) &&
        !restore_section(&info, i, is_types))
      return false;
  }
  if (info.table)
    append_variants(&info);
  return true;
}
