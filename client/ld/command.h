// A linker command line, taken apart.
#pragma once

#include "client/ld/option_table.h"
#include "client/ld/plugin_config.h"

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
  const char *spelling; // As an option of LLVMgold, with the value; or NULL.
  // For an input or a library, after the scan.
  const char *path;
  enum file_kind kind;
};

struct command {
  struct arena *arena;
  struct plugin_config config;
  LIST(struct item) items;
  bool has[ROLE_COUNT]; // Whether any item has that role.
  text_list library_paths;
  text_list late_lto_options; // They override what the compiler driver gave.
  const char *sysroot;
  const char *toolchain_plugin;  // As the compiler driver gave it, or NULL.
  const char *incomplete_option; // It comes last, and lacks its value.
  const char *read_failure;      // See peek.h.
  bool has_bitcode;
  bool asks_version; // And for nothing else.
};

// `arguments` have no response files, and must live in `arena`.
void command_parse(struct command *command, text_list arguments,
                   struct arena *arena);

void item_append_words(const struct item *item, struct arena *arena,
                       text_list *out);
