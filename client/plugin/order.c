// Puts the modules that mold has claimed into the order that lld links them in.
// That is the order in which their constructors run.
#include "client/plugin/plugin.h"

#include "common/formats/bitcode.h"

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
  const struct handover *handover = &plugin->handover;
  for (size_t i = handover->files.count; i > 0; i--)
    g_hash_table_insert(
        ranks,
        g_canonicalize_filename(handover->files.at[i - 1].path, directory),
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
    module->is_lazy = module->rank < handover->files.count &&
                      handover->files.at[module->rank].is_lazy;
    previous = module;
  }
  qsort(plugin->modules.at, plugin->modules.count, sizeof *plugin->modules.at,
        compare_places);
}

// lld takes an archive member when it is first needed: as it meets the member,
// or later, at the first reference. This replays that for the linked modules.
struct replay {
  struct plugin *plugin;
  // A name is wanted while it has no entry here and one in `references`.
  GHashTable *definers; // The module that has offered or defined each name.
  GHashTable *references;
  LIST(struct module *) order;
};

static bool is_definition(const struct ld_plugin_symbol *symbol) {
  return symbol->def != LDPK_UNDEF && symbol->def != LDPK_WEAKUNDEF;
}

static void place(struct replay *replay, struct module *module) {
  if (module->is_placed)
    return;
  module->is_placed = true;
  list_push(replay->plugin->arena, replay->order, module);
  if (!module->is_linked)
    return;
  FOR_EACH (symbol, module->reported)
    if (is_definition(symbol))
      g_hash_table_insert(replay->definers, symbol->name, module);
  FOR_EACH (symbol, module->reported) {
    if (symbol->def != LDPK_UNDEF)
      continue;
    struct module *definer =
        g_hash_table_lookup(replay->definers, symbol->name);
    if (definer)
      place(replay, definer);
    else
      g_hash_table_add(replay->references, symbol->name);
  }
}

// The plugin cannot see where a native object stands, and takes it to be first.
static bool is_wanted(const struct replay *replay,
                      const struct ld_plugin_symbol *symbol) {
  return symbol->resolution == LDPR_PREVAILING_DEF ||
         g_hash_table_contains(replay->references, symbol->name) ||
         (traits_of(replay->plugin, symbol->name) & TRAIT_KEPT);
}

static void offer(struct replay *replay, struct module *module) {
  FOR_EACH (symbol, module->reported) {
    if (!is_definition(symbol) ||
        g_hash_table_contains(replay->definers, symbol->name))
      continue;
    if (is_wanted(replay, symbol)) {
      place(replay, module);
      return;
    }
    g_hash_table_insert(replay->definers, symbol->name, module);
  }
}

static bool has_lazy_constructors(const struct plugin *plugin) {
  FOR_EACH (module, plugin->modules)
    if ((*module)->is_linked && (*module)->is_lazy &&
        bitcode_has_constructors((*module)->bitcode))
      return true;
  return false;
}

void order_modules(struct plugin *plugin) {
  sort_modules(plugin);
  if (!has_lazy_constructors(plugin))
    return;
  g_autoptr(GHashTable) definers = names_table_new();
  g_autoptr(GHashTable) references = names_table_new();
  struct replay replay = {plugin, definers, references};
  FOR_EACH (module, plugin->modules)
    ((*module)->is_linked && (*module)->is_lazy ? offer : place)(&replay,
                                                                 *module);
  FOR_EACH (module, plugin->modules)
    place(&replay, *module);
  plugin->modules.at = replay.order.at;
}
