// A linker command line, taken apart.
#pragma once

#include "client/ld/handover.h"
#include "client/ld/option_table.h"

enum file_kind {
  FILE_OTHER,
  FILE_OBJECT,
  FILE_NATIVE_ARCHIVE,
  FILE_BITCODE_ARCHIVE,
};

// An input, or an option with its value.
struct item {
  enum option_role role;
  const char *words[2]; // As given. The second may be NULL.
  const char *value;
  const char *spelling; // With the value, if lld alone takes `words`; or NULL.
  // For an input or a library, after the survey.
  const char *path;
  enum file_kind kind;
};

// A name or a glob in a version script.
struct version_pattern {
  const char *text;
  size_t node;  // Counts the versions of all scripts.
  size_t group; // Counts the nodes and their `global:` and `local:` labels.
  bool is_glob;
  bool is_local;
  bool is_demangled;
};

struct command {
  struct arena *arena;
  struct handover handover;
  LIST(struct item) items;
  bool has[ROLE_COUNT];        // Whether any item has that role.
  enum option_support support; // Of the least known option.
  text_list library_paths;
  text_list late_lto_options; // They override what the compiler driver gave.
  text_list libcalls;         // Those that lazily linked bitcode defines.
  text_list dependent_paths;  // Of `handover.libraries`.
  LIST(struct version_pattern) version_patterns;
  const char *sysroot;
  const char *toolchain_plugin; // As the compiler driver gave it, or NULL.
  const char *lld_only_option;
  const char *incomplete_option; // It comes last, and lacks its value.
  const char *read_failure;      // See peek.h.
  // For each linker, why it cannot get this link right, or NULL.
  const char *obstacles[LINKER_COUNT];
  const char *old_mold_obstacle; // The same, but mold 2.37 gets it right.
  bool prefers_bfd;              // The others do scripts and -r only in part.
  bool has_bitcode;
  bool asks_version; // And for nothing else.
};

// `arguments` have no response files, and must live in `arena`.
void command_parse(struct command *command, text_list arguments,
                   struct arena *arena);

// Notes why `linker` cannot get this link right. The first reason stays.
void command_rule_out(struct command *command, enum linker linker,
                      const char *format, ...) G_GNUC_PRINTF(3, 4);

void item_append_words(const struct item *item, struct arena *arena,
                       text_list *out);
