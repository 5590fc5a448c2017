// The real values that a unit's placeholders stand for.
//
// A placeholder is recognizable wherever it ends up, without any context:
//   name      "$ltod" and twelve digits, anywhere within a string; two more
//             digits count the characters before it that it also stands for
//   line      a number from PLACEHOLDER_FIRST_LINE up
//   checksum  sixteen bytes, of which the first eight are a marker
#pragma once

#include "common/base/record.h"

G_BEGIN_DECLS

// The marker sorts before a dot and before digits, so it leaves the order of
// names as it was. It has no dot, which would hide ".llvm." from profiles.
#define PLACEHOLDER_NAME_MARKER "$ltod"
#define PLACEHOLDER_LONGEST_TEXT 99
#define PLACEHOLDER_NAME_DIGITS 12
#define PLACEHOLDER_FIRST_LINE (UINT32_C(1) << 24)
#define PLACEHOLDER_CHECKSUM_MARKER "\x17\x0d\xc4\xec\x5b\x93\xa1\x6e"
#define CHECKSUM_BYTES 16

struct real_name {
  const char *placeholder; // The marker and the digits.
  const char *text;        // What takes their place, such as ".3.llvm.815".
  const char *stem;        // What comes before them in the symbol's name.
  bool is_ordered; // The key covers its place in the order of such names.
};

struct real_line {
  uint32_t placeholder;
  uint32_t line;
  uint32_t file; // An index into `files`.
};

struct real_file {
  const char *directory;
  const char *name;
  // Both are empty if the file has no MD5 checksum.
  struct span placeholder;
  struct span checksum;
};

struct real_values {
  LIST(struct real_name) names;
  LIST(struct real_line) lines;
  LIST(struct real_file) files;
};

extern const struct schema real_values_schema;

// Finds real values by their placeholders. It borrows the values.
struct lookup {
  GHashTable *names;
  GHashTable *lines;
  GHashTable *checksums;
};

void lookup_init(struct lookup *lookup, const struct real_values *values);
void lookup_fini(struct lookup *lookup);
#define auto_lookup __attribute__((cleanup(lookup_fini))) struct lookup

// A number below the placeholders stands for itself. False if it is unknown.
bool lookup_line(const struct lookup *lookup, uint64_t placeholder,
                 uint32_t *line);

// A placeholder that was found in some bytes, and what belongs there.
struct occurrence {
  size_t start;
  size_t end;
  struct span real;
};

// Each finds the first placeholder at or after `found->end`.
bool lookup_next_name(const struct lookup *lookup, struct span data,
                      struct occurrence *found);
bool lookup_next_checksum(const struct lookup *lookup, struct span data,
                          struct occurrence *found);

// Returns `text` with real names, which is `text` itself if it has no others.
const char *lookup_restore_names(const struct lookup *lookup, const char *text,
                                 struct arena *arena);

// The same for a diagnostic, in which a line follows a colon.
const char *lookup_restore_message(const struct lookup *lookup,
                                   const char *text, struct arena *arena);

G_END_DECLS
