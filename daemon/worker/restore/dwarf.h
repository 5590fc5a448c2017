// Puts real values into the DWARF that LLVM writes, versions 4 and 5 in the
// 32-bit format. Each function fails on anything it does not know.
#pragma once

#include "common/formats/elf_object.h"
#include "daemon/worker/restore/bytes.h"
#include "daemon/worker/restore/rewrite.h"
#include "daemon/worker/restore/statements.h"

// The forms that need more than skipping.
enum {
  DW_FORM_addr = 0x01,
  DW_FORM_data2 = 0x05,
  DW_FORM_data4 = 0x06,
  DW_FORM_data8 = 0x07,
  DW_FORM_data1 = 0x0b,
  DW_FORM_ref_addr = 0x10,
  DW_FORM_ref4 = 0x13,
  DW_FORM_implicit_const = 0x21,
};

// A compile unit or a type unit.
struct dwarf_unit {
  const struct rewrite *section;
  uint64_t position; // See dwarf_position.
  uint32_t start;
  uint64_t id;      // A type signature or a DWO id; zero if none.
  bool is_skeleton; // Its entries are in the .dwo file's unit of the same id.
};

static inline uint64_t dwarf_position(uint32_t section, uint32_t offset) {
  return ((uint64_t)section << 32) | offset;
}

// An object or a .dwo file that is being restored.
struct dwarf {
  struct elf elf;
  struct arena *arena;
  const struct lookup *lookup;
  struct statements statements;
  const struct dwarf *split; // The object's .dwo file, restored before it.
  struct rewrite **rewrites; // By section index; NULL where nothing changes.
  GHashTable *units_by_position;
  GHashTable *units_by_id;
};

// Restores all debug sections of `dwarf->elf`, whose new data lasts until
// dwarf_fini. The functions after these two are its parts.
int dwarf_restore(struct dwarf *dwarf, struct error *err);
void dwarf_fini(struct dwarf *dwarf);

// Starts the rewrite of a section. Its data stays the old until the end.
struct rewrite *dwarf_rewrite(struct dwarf *dwarf,
                              const struct elf_section *section);

// Whether the section has this name, with or without ".dwo".
bool dwarf_section_is(const struct elf_section *section, const char *name);

// Gives the position that a relocation at `offset` leads to, if there is one.
bool dwarf_follow(const struct dwarf *dwarf, const struct elf_section *section,
                  size_t offset, uint64_t *position);

// Moves past a value of the given form.
void dwarf_skip_form(struct reader *in, uint64_t form);

// Lays out all units again, each line in the smallest form that holds it.
bool dwarf_restore_info(struct dwarf *dwarf);

// Encodes line programs again, and restores the checksums in their headers.
bool dwarf_restore_lines(struct dwarf *dwarf,
                         const struct elf_section *section);

// These correct the offsets of entries, after dwarf_restore_info.
bool dwarf_restore_public_names(struct dwarf *dwarf,
                                const struct elf_section *section,
                                bool has_kinds);
bool dwarf_restore_name_index(struct dwarf *dwarf,
                              const struct elf_section *section);
