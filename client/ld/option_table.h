// The linker options that ld.ltod knows. It need not know them all: it asks the
// linkers about any other.
#pragma once

#include "common/base/span.h"

enum option_form {
  FORM_FLAG,
  FORM_VALUE,    // After '=', or in the next argument.
  FORM_OPTIONAL, // A value only after '='.
  FORM_JOINED,   // The value follows the name at once.
  FORM_NUMBER,   // A value after '=', or a number in the next argument.
};

// The native linkers that need not be asked whether they take an option.
enum option_support { TAKEN_BY_ALL, TAKEN_BY_MOLD, TAKEN_BY_SOME };

enum option_role {
  ROLE_OTHER,
  ROLE_NOT_MOLD,  // mold lacks it, or takes it and does nothing.
  ROLE_MOLD_HINT, // It does not affect the output, and only mold needs it.
  ROLE_INPUT,
  ROLE_LIBRARY,
  ROLE_LIBRARY_PATH,
  ROLE_SYSROOT,
  ROLE_STATIC,
  ROLE_DYNAMIC,
  ROLE_PUSH_STATE,
  ROLE_POP_STATE,
  ROLE_GROUP,
  ROLE_START_LIB,
  ROLE_END_LIB,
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
  ROLE_EXPORT_SYMBOL,
  ROLE_EXCLUDE_LIBS,
  ROLE_DYNAMIC_LIST,
  ROLE_VERSION_SCRIPT,
  ROLE_NO_UNDEFINED_VERSION,
  ROLE_DEPENDENCY_FILE,
  ROLE_PACKS_INPUTS, // It saves every file that the linker reads.
  ROLE_NAMES_INPUTS, // It tells which file something came from.
  ROLE_BUILD_ID,
  ROLE_KEYWORD,
  ROLE_WRAP,
  ROLE_KEEP,
  ROLE_ENTRY,
  ROLE_DEFSYM,
  ROLE_VERSION,
  // The native linker gets none of the rest.
  ROLE_PLUGIN,
  ROLE_PLUGIN_OPTION,
  ROLE_SATISFIED,    // It asks lld for what the native linkers always do.
  ROLE_LLD_LTO,      // lld's name for an option of LLVMgold.
  ROLE_LLD_LTO_MODE, // --lto=thin or full.
  ROLE_LLD_TIME_TRACE,
  ROLE_LLD_ONLY, // An LTO option that only lld can carry out.
  ROLE_FAT_OBJECTS,
  ROLE_NO_FAT_OBJECTS,
  ROLE_DEPENDENT_LIBRARIES,
  ROLE_NO_DEPENDENT_LIBRARIES,
  ROLE_RESTART_WITHOUT_MOLD,
  ROLE_RESTART_WITHOUT_BFD,
  ROLE_RESTART_WITH_LIBRARY,
  ROLE_RESTART_WITH_TOOLCHAIN,
  ROLE_COUNT,
};

struct linker_option {
  const char *name; // Without dashes; linkers take one or two.
  enum option_form form;
  enum option_role role;
  enum option_support support;
  // What LLVMgold or the native linkers call it instead, before the value.
  const char *spelling;
};

// Finds the option that `argument` starts with, or returns NULL. `value` is set
// if the argument holds one, and is NULL otherwise.
const struct linker_option *option_table_find(const char *argument,
                                              const char **value);

// Which linkers are sure to take `-z keyword`.
enum option_support option_table_keyword_support(const char *keyword);
