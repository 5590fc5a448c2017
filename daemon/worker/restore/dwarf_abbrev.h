// The table of abbreviations, as LLVM would have made it for the real lines.
//
// A placeholder takes four bytes and a real line one or two, so an abbreviation
// with a line has several variants. LLVM numbers abbreviations in the order of
// their first use, and so does the new table.
#pragma once

#include "common/base/arena.h"

enum line_form { LINE_DATA1, LINE_DATA2, LINE_DATA4, LINE_ABSENT, LINE_FORMS };

struct attribute {
  uint64_t name;
  uint64_t form;
};

struct abbreviation {
  struct span bytes; // What follows its code.
  uint64_t tag;
  LIST(struct attribute) attributes;
  size_t line_at; // Where `bytes` declare a placeholder's attribute, or zero.
  uint32_t new_codes[LINE_FORMS];
};

struct abbreviations {
  LIST(struct abbreviation) old; // By code, from one.
  size_t used_count;
  GByteArray *out;
  GHashTable *new_codes; // By content.
};

// Needs abbreviations_fini even if it fails. The new table goes to `out`.
bool abbreviations_init(struct abbreviations *table, struct span old,
                        struct arena *arena, GByteArray *out);
void abbreviations_fini(struct abbreviations *table);

// Gives the new code, or zero if entries do not come in LLVM's order.
uint32_t abbreviations_use(struct abbreviations *table, uint32_t old_code,
                           enum line_form form);

// Ends the new table. False if an old abbreviation was never used.
bool abbreviations_finish(struct abbreviations *table);

// Whether the attribute holds a placeholder. A smaller form holds line zero.
bool attribute_is_hidden_line(const struct attribute *attribute);
