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
  const char *lto; // For ROLE_LLD_LTO: LLVMgold's spelling.
                   // For an input or a library, after the survey.
  const char *path;
  enum file_kind kind;
};

struct command {
  struct arena *arena;
  struct handover handover;
  LIST(struct item) items;
  text_list library_paths;
  text_list late_lto_options; // They override what the compiler driver gave.
  text_list libcalls;         // Those that lazily linked bitcode defines.
  text_list dependent_paths;  // Of `handover.libraries`.
  const char *sysroot;
  const char *emulation;
  const char *toolchain_plugin; // As the compiler driver gave it, or NULL.

  const char *lld_only_option;
  // For each linker, why it cannot get this link right, or NULL.
  const char *obstacles[LINKER_COUNT];
  bool prefers_bfd; // The others do scripts and -r only in part.
  bool has_inputs;
  bool has_bitcode;
  bool has_uncommon_options; // Some linker may not take them.
  bool asks_version;         // And for nothing else.
  bool use_toolchain;
};

// `arguments` have no response files, and must live in `arena`.
void command_parse(struct command *command, text_list arguments,
                   struct arena *arena);

// Notes why `linker` cannot get this link right. The first reason stays.
void command_rule_out(struct command *command, enum linker linker,
                      const char *format, ...) G_GNUC_PRINTF(3, 4);

// Whether any item has `role`.
bool command_has(const struct command *command, enum option_role role);

void item_append_words(const struct item *item, struct arena *arena,
                       text_list *out);
