// The options of mold, gold and GNU ld that matter to LTO. All others are
// passed on.
#pragma once

#include "common/base/span.h"

enum option_form {
  FORM_FLAG,
  FORM_VALUE,    // After '=', or in the next argument.
  FORM_OPTIONAL, // A value only after '='.
  FORM_JOINED,   // The value follows the name at once.
};

enum option_role {
  ROLE_OTHER,
  ROLE_INPUT,
  ROLE_LIBRARY,
  ROLE_LIBRARY_PATH,
  ROLE_SYSROOT,
  ROLE_STATIC,
  ROLE_DYNAMIC,
  ROLE_PUSH_STATE,
  ROLE_POP_STATE,
  ROLE_WHOLE_ARCHIVE,
  ROLE_NO_WHOLE_ARCHIVE,
  ROLE_FORMAT,
  ROLE_SCRIPT,
  ROLE_EMULATION,
  ROLE_OUTPUT,
  ROLE_SHARED,
  ROLE_PIE,
  ROLE_NO_PIE,
  ROLE_RELOCATABLE,
  ROLE_EXPORT_DYNAMIC,
  ROLE_NO_EXPORT_DYNAMIC,
  ROLE_FATAL_WARNINGS,
  ROLE_NO_FATAL_WARNINGS,
  ROLE_ALLOW_DUPLICATES,
  ROLE_LISTS_SYMBOLS, // For the dynamic symbol table.
  ROLE_DEPENDENCY_FILE,
  ROLE_PACKS_INPUTS, // It saves every file that the linker reads.
  ROLE_KEYWORD,
  ROLE_WRAP,
  ROLE_KEEP,
  ROLE_ENTRY,
  ROLE_DEFSYM,
  ROLE_VERSION,
  // The native linker gets none of the rest.
  ROLE_PLUGIN,
  ROLE_PLUGIN_OPTION,
  ROLE_LLD_LTO,      // lld's name for an option of LLVMgold.
  ROLE_LLD_LTO_MODE, // --lto=thin or full.
  ROLE_LLD_TIME_TRACE,
  ROLE_FAT_OBJECTS,
  ROLE_NO_FAT_OBJECTS,
  ROLE_RESTART_WITH_TOOLCHAIN,
  ROLE_COUNT,
};

struct linker_option {
  const char *name; // Without dashes; linkers take one or two.
  enum option_form form;
  enum option_role role;
  // What LLVMgold calls an option of lld's, before the value.
  const char *spelling;
};

// Finds the option that `argument` starts with, or returns NULL. `value` is set
// if the argument holds one, and is NULL otherwise.
const struct linker_option *option_table_find(const char *argument,
                                              const char **value);
