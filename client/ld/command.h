// A linker command line, taken apart.
#pragma once

#include "client/ld/handover.h"
#include "client/ld/option_table.h"

// An input, or an option with its value.
struct item {
  enum option_role role;
  const char *words[2]; // As given. The second may be NULL.
  const char *value;
  const char *lto;     // For ROLE_LLD_LTO: LLVMgold's spelling.
  const char *archive; // For ROLE_LIBRARY: its path, if it has bitcode.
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
  bool prefers_bfd; // gold carries out linker scripts only in part.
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

void item_append_words(const struct item *item, struct arena *arena,
                       text_list *out);
