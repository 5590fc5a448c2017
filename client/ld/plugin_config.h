// What ld.ltod tells the plugin, because the plugin interface hides it.
#pragma once

#include "common/base/record.h"

#define LD_PROGRAM "ld.ltod"
#define LD_VERSION_LINE                                                        \
  LD_PROGRAM " " LTOD_VERSION ", for bitcode up to LLVM " LTOD_LLVM_VERSION

// As in the setting `linker` after "auto".
enum linker { LINKER_MOLD, LINKER_GOLD, LINKER_BFD, LINKER_COUNT };

enum output_kind {
  OUTPUT_EXECUTABLE,
  OUTPUT_PIE,
  OUTPUT_SHARED,
  OUTPUT_RELOCATABLE,
};

// If ltod cannot do the link, the plugin runs ld.ltod again with this argument.
#define RESTART_WITH_TOOLCHAIN "--ltod-use-toolchain"

struct native_common {
  const char *name;
  uint64_t size;
  uint64_t alignment;
};

struct plugin_config {
  enum linker linker;
  text_list arguments; // Of ld.ltod, with response files expanded.
  const char *output;
  enum output_kind output_kind;
  const char *emulation;
  const char *dependency_file;
  text_list scripts; // Those that ld.ltod wrote.
  text_list lto_options;
  text_list wrapped;
  text_list kept;     // Symbols that the command line or a script uses.
  text_list assigned; // Symbols that they define.
  text_list absolute; // Symbols of native objects that lie in no section.
  LIST(struct native_common) commons;
  text_list files; // Those with bitcode, in link order.
  bool export_dynamic;
  bool fatal_warnings;
  bool uses_fat_objects;
  bool allow_duplicates;
  bool uses_whole_archive;
};

// Returns the plugin's one option, or NULL. It names an inherited descriptor.
const char *plugin_config_send(const struct plugin_config *config,
                               struct arena *arena, struct error *err);
int plugin_config_receive(const char *option, struct arena *arena,
                          struct plugin_config *config, struct error *err);
