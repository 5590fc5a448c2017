// Checks the linker's decisions for the mistakes that it is known to make.
#include "client/plugin/plugin.h"

static enum ltod_status ask_linker(struct plugin *plugin,
                                   struct module *module) {
  enum ld_plugin_status status = plugin->calls.get_symbols(
      module->handle, (int)module->reported.count, module->reported.at);
  module->is_linked = status == LDPS_OK;
  if (status != LDPS_OK && status != LDPS_NO_SYMS)
    return plugin_fail(plugin, "%s: the linker did not resolve its symbols",
                       module->name);
  return LTOD_OK;
}

static int compare_places(const void *left, const void *right) {
  const struct module *a = *(struct module *const *)left;
  const struct module *b = *(struct module *const *)right;
  if (a->rank != b->rank)
    return a->rank < b->rank ? -1 : 1;
  int order = strcmp(a->path, b->path);
  return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

// Recent versions of mold claim files in no fixed order.
static void sort_modules(struct plugin *plugin) {
  g_autofree char *directory = g_get_current_dir();
  g_autoptr(GHashTable) ranks =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  text_list paths = plugin->handover.paths;
  for (size_t i = paths.count; i > 0; i--)
    g_hash_table_insert(ranks,
                        g_canonicalize_filename(paths.at[i - 1], directory),
                        GSIZE_TO_POINTER(i));
  const struct module *previous = NULL;
  FOR_EACH (entry, plugin->modules) {
    struct module *module = *entry;
    if (previous && strcmp(previous->path, module->path) == 0) {
      module->rank = previous->rank;
    } else {
      g_autofree char *path = g_canonicalize_filename(module->path, directory);
      module->rank = GPOINTER_TO_SIZE(g_hash_table_lookup(ranks, path)) - 1;
    }
    previous = module;
  }
  qsort(plugin->modules.at, plugin->modules.count, sizeof *plugin->modules.at,
        compare_places);
}

static bool has_text(text_list list, const char *text) {
  FOR_EACH (item, list)
    if (strcmp(*item, text) == 0)
      return true;
  return false;
}

static void list_new_libraries(struct plugin *plugin,
                               const struct module *module,
                               text_list *options) {
  struct handover *handover = &plugin->handover;
  if (!module->is_linked || handover->ignore_dependent_libraries ||
      handover->output_kind == OUTPUT_RELOCATABLE)
    return;
  for (size_t i = 0; i < module->table.library_count; i++) {
    const char *name = module->table.libraries[i];
    if (has_text(handover->libraries, name))
      continue;
    list_push(plugin->arena, handover->libraries, name);
    list_push(plugin->arena, *options,
              arena_printf(plugin->arena, RESTART_WITH_LIBRARY "%s", name));
  }
}

// mold takes the version for a part of the name when bitcode has it.
static const char *find_versioned_symbol(const struct plugin *plugin) {
  FOR_EACH (module, plugin->modules)
    FOR_EACH (symbol, (*module)->reported)
      if (strchr(symbol->name, '@'))
        return symbol->name;
  return NULL;
}

static bool is_strong_definition(const struct ld_plugin_symbol *symbol) {
  return symbol->def == LDPK_DEF && !symbol->comdat_key;
}

static const char *find_winner(const struct plugin *plugin, const char *name) {
  FOR_EACH (module, plugin->modules)
    FOR_EACH (symbol, (*module)->reported)
      if ((*module)->is_linked && decision_prevails(symbol) &&
          strcmp(symbol->name, name) == 0)
        return (*module)->name;
  return "a native object";
}

// mold looks for duplicates only after LTO, which has dropped all but one.
static enum ltod_status check_duplicates(struct plugin *plugin,
                                         const struct module *module) {
  FOR_EACH (symbol, module->reported)
    if (is_strong_definition(symbol) &&
        (symbol->resolution == LDPR_PREEMPTED_IR ||
         symbol->resolution == LDPR_PREEMPTED_REG) &&
        !(traits_of(plugin, symbol->name) & TRAIT_ASSIGNED))
      return plugin_fail(plugin, "duplicate symbol %s: defined in %s and in %s",
                         symbol->name, find_winner(plugin, symbol->name),
                         module->name);
  return LTOD_OK;
}

static enum ltod_status review_mold(struct plugin *plugin) {
  sort_modules(plugin);
  FOR_EACH (module, plugin->modules)
    if ((*module)->is_linked && !plugin->handover.allow_duplicates &&
        check_duplicates(plugin, *module) != LTOD_OK)
      return LTOD_FAILED;
  return LTOD_OK;
}

enum ltod_status review_decisions(struct plugin *plugin) {
  bool is_mold = plugin->handover.linker == LINKER_MOLD;
  text_list options = {0};
  FOR_EACH (module, plugin->modules) {
    if (ask_linker(plugin, *module) != LTOD_OK)
      return LTOD_FAILED;
    list_new_libraries(plugin, *module, &options);
  }
  const char *versioned = is_mold ? find_versioned_symbol(plugin) : NULL;
  if (versioned)
    list_push(plugin->arena, options,
              arena_printf(plugin->arena,
                           RESTART_WITHOUT_MOLD
                           "it misreads symbol versions in bitcode, as in %s",
                           versioned));
  if (options.count)
    return plugin_restart(plugin, options);
  return is_mold ? review_mold(plugin) : LTOD_OK;
}
