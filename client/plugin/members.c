// Finds archive members that a linker reports as linked although nothing needs
// them. With --whole-archive there is no telling, and all count as needed.
#include "client/plugin/plugin.h"

// Returns the names whose definitions of `kind` have lost, in linked modules.
static GHashTable *list_losers(const struct plugin *plugin, int kind) {
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
  if (plugin->handover.uses_whole_archive)
    return names;
  FOR_EACH (module, plugin->modules)
    FOR_EACH (symbol, (*module)->reported)
      if (symbol->def == kind && (*module)->is_linked && decision_loses(symbol))
        g_hash_table_add(names, symbol->name);
  return names;
}

// Returns the names that bitcode refers to or also defines.
static GHashTable *list_references(const struct plugin *plugin) {
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH (module, plugin->modules)
    FOR_EACH (symbol, (*module)->reported)
      if ((*module)->is_linked && !decision_prevails(symbol))
        g_hash_table_add(names, symbol->name);
  return names;
}

// Whether a member defines one of `disputed`, and nothing else that is wanted.
static bool is_there_only_for(const struct plugin *plugin,
                              const struct module *module, GHashTable *disputed,
                              GHashTable *references, bool must_win) {
  bool has_disputed = false;
  if (!module->offset || !module->is_linked)
    return false;
  FOR_EACH (symbol, module->reported) {
    bool wins = decision_prevails(symbol);
    if (g_hash_table_contains(disputed, symbol->name)) {
      if (wins && !must_win)
        return false;
      has_disputed |= must_win ? wins : symbol->def == LDPK_COMMON;
    } else if (wins && (symbol->resolution != LDPR_PREVAILING_DEF_IRONLY ||
                        g_hash_table_contains(references, symbol->name) ||
                        traits_of(plugin, symbol->name))) {
      return false;
    }
  }
  return has_disputed;
}

// GNU ld claims a member just to see whether it defines a common symbol, and
// has no way to say that it then left the member out.
void members_drop_probed(struct plugin *plugin) {
  g_autoptr(GHashTable) commons = list_losers(plugin, LDPK_COMMON);
  if (!g_hash_table_size(commons))
    return;
  g_autoptr(GHashTable) references = list_references(plugin);
  FOR_EACH (module, plugin->modules)
    if (is_there_only_for(plugin, *module, commons, references, false))
      (*module)->is_linked = false;
}

const struct module *members_find_intruder(const struct plugin *plugin) {
  g_autoptr(GHashTable) weak = list_losers(plugin, LDPK_WEAKDEF);
  if (!g_hash_table_size(weak))
    return NULL;
  g_autoptr(GHashTable) references = list_references(plugin);
  FOR_EACH (module, plugin->modules)
    if (is_there_only_for(plugin, *module, weak, references, true))
      return *module;
  return NULL;
}
