// The plugin's state, shared by the files that implement it.
//
// The linker calls `onload`, then offers each input to claim_file, where we
// report the symbols of bitcode. Once it has resolved all symbols, we read its
// decisions, have the daemon make objects, and add those to the link.
#pragma once

#include "common/formats/archive.h"
#include "client/ld/handover.h"
#include "client/lib/cleanup.h"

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
  // Private to order.c.
  size_t rank; // Of its file on the command line.
  bool is_lazy;
  bool is_placed;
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
  struct handover handover;
  GHashTable *traits; // What the command line says about each symbol.
  struct ltod_link *link;
  LIST(struct module *) modules; // In link order, after review_decisions.
  LIST(struct ltod_symbol) merged_commons; // No module defines them.
  text_list added_paths;  // Of the objects, as the linker got them.
  struct cleanup cleanup; // Removes `alias_directory`.
  const char *alias_directory;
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

// plugin.c. Both return LTOD_FAILED; plugin_restart only if it cannot replace
// the linker by ld.ltod, with `options` after the original arguments.
enum ltod_status plugin_fail(struct plugin *plugin, const char *format, ...)
    G_GNUC_PRINTF(2, 3);
enum ltod_status plugin_restart(struct plugin *plugin, text_list options);

// Creates `link` if need be.
enum ltod_status plugin_open_link(struct plugin *plugin);

// claim.c. Sets `claimed` if the file has bitcode, and reports its symbols.
enum ltod_status claim_file(struct plugin *plugin,
                            const struct ld_plugin_input_file *file,
                            int *claimed);

// review.c. Reads the linker's decisions, and corrects those that differ from
// lld's. It starts the link again if that is the only way to get it right.
enum ltod_status review_decisions(struct plugin *plugin);

// The same for an object that LTO has made, before the linker gets it.
enum ltod_status review_object(struct plugin *plugin,
                               const struct ltod_object *object);

// members.c. Marks as not linked the archive members that GNU ld only looked
// at.
void members_drop_probed(struct plugin *plugin);

// Returns an archive member that the linker took only to replace a weak
// definition or a common symbol, or NULL.
const struct module *members_find_intruder(const struct plugin *plugin);

// mold.c. Says why mold cannot finish this link, or returns NULL.
const char *mold_find_obstacle(const struct plugin *plugin);

// Fails on duplicate definitions.
enum ltod_status mold_review(struct plugin *plugin);

// order.c. Only for mold; the others claim modules as they link them.
void order_modules(struct plugin *plugin);

// commons.c. Makes the largest of each set of common symbols prevail. If none
// has both the size and the alignment, the symbol goes into `merged_commons`.
void commons_merge(struct plugin *plugin);

// resolve.c. Adds the modules that the linker keeps to the link.
void resolve_modules(struct plugin *plugin);

// amend.c. Returns the path that the linker should read for `object`, or NULL.
// It is that of a copy if the symbols need changes that LLVM cannot make.
const char *amend_object(struct plugin *plugin,
                         const struct ltod_object *object, struct error *err);

// alias.c. Returns a path to the file `path` that ends in the name that lld
// gives `object`, or NULL.
const char *alias_object(struct plugin *plugin,
                         const struct ltod_object *object, const char *path,
                         struct error *err);

// dependencies.c. Takes our own files out of the linker's --dependency-file.
int dependencies_prune(const struct plugin *plugin, struct error *err);
