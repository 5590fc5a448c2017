// What ld.ltod needs to know of its arguments, and what it gives to lld.
#pragma once

#include "client/lld/lld.h"

struct command_line {
  text_list given; // With response files expanded.
  text_list words; // For lld.
  const char *output;
  const char *driver_plugin; // What the compiler driver gave as -plugin.
  // For ltod_link_option, before and after those of lld's configuration.
  text_list lto_options;
  text_list late_lto_options;
  text_list wrapped;
  // Each of these is the first such argument, or NULL.
  const char *unknown;     // lld does not have it.
  const char *not_for_lld; // Only the daemon can carry it out.
  const char *shows_llvm;  // It asks to see LLVM at work.
  const char *needs_lld;   // Only lld's own LTO can carry it out.
  const char *loads_code;  // It loads a library into LLVM.
  bool collects_sections;
  bool asks_version;
};

// Whether the user has given this very word.
bool command_line_has(const struct command_line *command, const char *option);

// `argv` lacks the program's name, and ends with NULL.
struct command_line command_line_read(char **argv, struct arena *arena);
