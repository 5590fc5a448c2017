// What ld.ltod tells the plugin, because the plugin interface hides it.
#pragma once

#include "common/base/record.h"

#define LD_PROGRAM "ld.ltod"

// From the fastest to the slowest, as in the setting `linker` after "auto".
enum linker { LINKER_MOLD, LINKER_GOLD, LINKER_BFD, LINKER_COUNT };

enum output_kind {
  OUTPUT_EXECUTABLE,
  OUTPUT_PIE,
  OUTPUT_SHARED,
  OUTPUT_RELOCATABLE,
};

// The plugin may learn that the link must be done another way. It then runs
// ld.ltod again, with one of these after the original arguments.
#define RESTART_WITHOUT_MOLD "--ltod-without-mold=" // The reason.
#define RESTART_WITHOUT_BFD "--ltod-without-bfd="   // The reason.
#define RESTART_WITH_LIBRARY "--ltod-library="      // A dependent library.
#define RESTART_WITH_TOOLCHAIN "--ltod-use-toolchain"

struct native_common {
  const char *name;
  uint64_t size;
  uint64_t alignment;
};

struct bitcode_file {
  const char *path;
  bool is_lazy; // Its modules are linked only if they are needed.
};

struct handover {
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
  text_list libraries; // The dependent libraries that the link already has.
  LIST(struct bitcode_file) files; // In link order.
  bool export_dynamic;
  bool fatal_warnings;
  bool uses_fat_objects;
  bool allow_duplicates;
  bool uses_whole_archive;
  bool names_objects; // A script or a report goes by the names of objects.
  bool ignore_dependent_libraries;
};

// Returns the plugin's one option, or NULL. It names an inherited descriptor.
const char *handover_send(const struct handover *handover, struct arena *arena,
                          struct error *err);
int handover_receive(const char *option, struct arena *arena,
                     struct handover *handover, struct error *err);
