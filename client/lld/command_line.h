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
  const char *unknown;            // lld does not have it.
  const char *daemon_option;      // Only the daemon can carry it out.
  const char *wants_debug_output; // It asks to see LLVM at work.
  const char *needs_lld;          // Only lld's own LTO can carry it out.
  const char *pass_plugin;        // lld loads it when LTO starts.
  const char *llvm_plugin;        // LLVM loads it while options are read.
  bool collects_sections;
  bool asks_version;
};

// Whether the user has given this very word.
bool command_line_has(const struct command_line *command, const char *option);

// `argv` lacks the program's name, and ends with NULL.
struct command_line command_line_read(char **argv, struct arena *arena);
