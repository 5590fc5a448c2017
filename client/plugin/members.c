// Finds archive members that a linker reports as linked although nothing needs
// them. With --whole-archive there is no telling, and all count as needed.
#include "client/plugin/plugin.h"

struct suspicion {
  const struct plugin *plugin;
  GHashTable *disputed;   // Names that are no reason to take a member.
  GHashTable *references; // Names that bitcode uses or also defines.
};

static void list_references(const struct suspicion *suspicion) {
  FOR_EACH (module, suspicion->plugin->modules)
    FOR_EACH (symbol, (*module)->reported)
      if ((*module)->is_linked && !decision_prevails(symbol))
        g_hash_table_add(suspicion->references, symbol->name);
}

static bool is_wanted(const struct suspicion *suspicion,
                      const struct ld_plugin_symbol *symbol) {
  return decision_prevails(symbol) &&
         (symbol->resolution != LDPR_PREVAILING_DEF_IRONLY ||
          g_hash_table_contains(suspicion->references, symbol->name) ||
          traits_of(suspicion->plugin, symbol->name));
}

// Whether a member defines nothing that is wanted but a common symbol that
// loses.
static bool is_suspect(const struct suspicion *suspicion,
                       const struct module *module) {
  if (!module->offset || !module->is_linked ||
      suspicion->plugin->config.uses_whole_archive)
    return false;
  bool has_disputed = false;
  FOR_EACH (symbol, module->reported) {
    if (symbol->def == LDPK_COMMON && !decision_prevails(symbol) &&
        g_hash_table_contains(suspicion->disputed, symbol->name))
      has_disputed = true;
    else if (is_wanted(suspicion, symbol))
      return false;
  }
  return has_disputed;
}

// GNU ld claims a member just to see whether it defines a common symbol, and
// has no way to say that it then left the member out.
void members_drop_probed(struct plugin *plugin) {
  g_autoptr(GHashTable) earlier_commons = names_table_new();
  g_autoptr(GHashTable) references = names_table_new();
  struct suspicion suspicion = {plugin, earlier_commons, references};
  list_references(&suspicion);
  FOR_EACH (common, plugin->config.commons)
    g_hash_table_add(earlier_commons, (char *)common->name);
  FOR_EACH (module, plugin->modules) {
    if (is_suspect(&suspicion, *module)) {
      (*module)->is_linked = false;
      continue;
    }
    FOR_EACH (symbol, (*module)->reported)
      if (symbol->def == LDPK_COMMON)
        g_hash_table_add(earlier_commons, symbol->name);
  }
}
