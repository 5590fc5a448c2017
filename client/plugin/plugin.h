// The plugin's state, shared by the files that implement it.
//
// The linker calls `onload`, then offers each input to claim_file, where we
// report the symbols of bitcode. Once it has resolved all symbols, we read its
// decisions, have the daemon make objects, and add those to the link.
#pragma once

#include "client/ld/plugin_config.h"
#include "common/formats/archive.h"

#include <ltod/ltod.h>

#include <plugin-api.h>

// A claimed file.
struct module {
  const char *path;
  uint64_t offset;  // Within an archive.
  const char *name; // For messages.
  void *handle;
  struct span bitcode;
  struct ltod_input *input;
  struct ltod_symbols table;
  // As reported: one for each of `table`, then any extra references.
  LIST(struct ld_plugin_symbol) reported;
  bool is_linked;
  size_t rank; // Of its file on the command line. Private to mold.c.
};

struct linker_calls {
  ld_plugin_message message;
  ld_plugin_add_symbols add_symbols;
  ld_plugin_get_symbols get_symbols;
  ld_plugin_get_view get_view;
  ld_plugin_release_input_file release_input_file;
  ld_plugin_add_input_file add_input_file;
};

struct plugin {
  struct arena *arena;
  struct linker_calls calls;
  struct plugin_config config;
  GHashTable *traits; // What the command line says about each symbol.
  struct ltod_link *link;
  LIST(struct module *) modules; // In link order, after decisions_read.
  LIST(struct ltod_symbol) merged_commons; // No module defines them.
  text_list added_paths;         // Of the objects, as the linker got them.
  LIST(struct module *) natives; // See mold_claim_native.
  char *last_error; // It is held back for the linker's own fatal message.
  bool has_run;
  bool has_failed;
  GHashTable *archives; // Those that members were claimed from, by path.
};

enum trait {
  TRAIT_KEPT = 1,
  TRAIT_REDEFINED = 2,
  TRAIT_NOT_FINAL = 4,
  TRAIT_WRAPPED = 8,
  TRAIT_REAL = 16, // __real_ and a wrapped name.
  TRAIT_ASSIGNED = 32,
};

static inline bool decision_prevails(const struct ld_plugin_symbol *symbol) {
  return symbol->resolution == LDPR_PREVAILING_DEF ||
         symbol->resolution == LDPR_PREVAILING_DEF_IRONLY ||
         symbol->resolution == LDPR_PREVAILING_DEF_IRONLY_EXP;
}

// Whether another definition has won, other than by winning a comdat group.
static inline bool decision_loses(const struct ld_plugin_symbol *symbol) {
  return !symbol->comdat_key && (symbol->resolution == LDPR_PREEMPTED_IR ||
                                 symbol->resolution == LDPR_PREEMPTED_REG);
}

// traits.c. Makes a table whose keys are the names of symbols, borrowed.
GHashTable *names_table_new(void);
void traits_init(struct plugin *plugin);
unsigned traits_of(const struct plugin *plugin, const char *name);

void traits_add(struct plugin *plugin, const char *name, unsigned traits);

// plugin.c. Returns LTOD_FAILED.
enum ltod_status plugin_fail(struct plugin *plugin, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

// Creates `link` if need be.
enum ltod_status plugin_open_link(struct plugin *plugin);

// claim.c. Sets `claimed` if the file has bitcode, and reports its symbols.
enum ltod_status claim_file(struct plugin *plugin,
                            const struct ld_plugin_input_file *file,
                            int *claimed);

// decisions.c. Reads the linker's decisions, and fails on those that would give
// a wrong program.
enum ltod_status decisions_read(struct plugin *plugin);

// members.c. Marks as not linked the archive members that GNU ld only looked
// at.
void members_drop_probed(struct plugin *plugin);

// mold.c. Puts the modules in order, and fails where mold would be wrong.
enum ltod_status mold_check(struct plugin *plugin);

// mold takes GCC's fat objects for IR, and fails unless a plugin claims them.
// So they are claimed, and those that are needed are given back as they are.
enum ltod_status mold_claim_native(struct plugin *plugin,
                                   struct module *module);
enum ltod_status mold_add_natives(struct plugin *plugin);

// commons.c. Makes the largest of each set of common symbols prevail. If none
// has both the size and the alignment, the symbol goes into `merged_commons`.
void commons_merge(struct plugin *plugin);

// resolve.c. Adds the modules that the linker keeps to the link.
void resolve_modules(struct plugin *plugin);

// fix_symbols.c. Returns the path that the linker should read for `object`, or
// NULL. It is that of a copy if the symbols need changes that LLVM cannot make.
const char *fix_symbols(struct plugin *plugin, const struct ltod_object *object,
                        struct error *err);

// dependencies.c. Takes our own files out of the linker's --dependency-file.
int dependencies_prune(const struct plugin *plugin, struct error *err);
