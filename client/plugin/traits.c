// What the command line, linker scripts and native objects say about symbols.
#include "client/plugin/plugin.h"

#include <xxhash.h>

// C++ names are long, and GLib hashes a byte at a time.
static guint hash_name(gconstpointer name) {
  return (guint)XXH3_64bits(name, strlen(name));
}

GHashTable *names_table_new(void) {
  return g_hash_table_new(hash_name, g_str_equal);
}

unsigned traits_of(const struct plugin *plugin, const char *name) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(plugin->traits, name));
}

void traits_add(struct plugin *plugin, const char *name, unsigned traits) {
  g_hash_table_insert(plugin->traits, (char *)name,
                      GUINT_TO_POINTER(traits_of(plugin, name) | traits));
}

void traits_init(struct plugin *plugin) {
  const struct plugin_config *config = &plugin->config;
  plugin->traits = names_table_new();
  FOR_EACH (name, config->kept)
    traits_add(plugin, *name, TRAIT_KEPT);
  FOR_EACH (name, config->absolute)
    traits_add(plugin, *name, TRAIT_NOT_FINAL);
  FOR_EACH (name, config->assigned)
    traits_add(plugin, *name,
               TRAIT_ASSIGNED | TRAIT_KEPT | TRAIT_REDEFINED | TRAIT_NOT_FINAL);
  FOR_EACH (name, config->wrapped) {
    traits_add(plugin, *name, TRAIT_WRAPPED | TRAIT_KEPT | TRAIT_REDEFINED);
    traits_add(plugin, arena_printf(plugin->arena, "__real_%s", *name),
               TRAIT_REAL | TRAIT_REDEFINED);
    traits_add(plugin, arena_printf(plugin->arena, "__wrap_%s", *name),
               TRAIT_KEPT);
  }
}
