// Where mold treats bitcode otherwise than lld does.
#include "client/plugin/plugin.h"

static const struct module *find_winner(const struct plugin *plugin,
                                        const char *name) {
  FOR_EACH (module, plugin->modules)
    FOR_EACH (symbol, (*module)->reported)
      if ((*module)->is_linked && decision_prevails(symbol) &&
          strcmp(symbol->name, name) == 0)
        return *module;
  return NULL;
}

static void list_commons(const struct plugin *plugin, GHashTable *commons) {
  FOR_EACH (module, plugin->modules)
    FOR_EACH (symbol, (*module)->reported)
      if (symbol->def == LDPK_COMMON && (*module)->is_linked)
        g_hash_table_add(commons, symbol->name);
}

static const char *find_mistake(const struct plugin *plugin,
                                GHashTable *commons,
                                const struct module *module,
                                const struct ld_plugin_symbol *symbol) {
  if (strchr(symbol->name, '@'))
    return "misreads the version of";
  if (!module->is_linked || !g_hash_table_size(commons))
    return NULL;
  if (symbol->def == LDPK_COMMON &&
      plugin->handover.output_kind == OUTPUT_RELOCATABLE)
    return "loses, with -r, the common symbol";
  if (symbol->def == LDPK_COMMON && symbol->resolution == LDPR_RESOLVED_DYN)
    return "lets a shared library replace the common symbol";
  if (symbol->def == LDPK_WEAKDEF && decision_prevails(symbol) &&
      g_hash_table_contains(commons, symbol->name))
    return "replaces a common symbol by the weak definition of";
  return NULL;
}

const char *mold_find_obstacle(const struct plugin *plugin) {
  g_autoptr(GHashTable) commons = names_table_new();
  list_commons(plugin, commons);
  FOR_EACH (module, plugin->modules)
    FOR_EACH (symbol, (*module)->reported) {
      const char *mistake = find_mistake(plugin, commons, *module, symbol);
      if (mistake)
        return arena_printf(plugin->arena, "it %s %s in %s", mistake,
                            symbol->name, (*module)->name);
    }
  const struct module *intruder = members_find_intruder(plugin);
  return intruder ? arena_printf(
                        plugin->arena,
                        "it takes %s only to replace a weak or common symbol",
                        intruder->name)
                  : NULL;
}

// mold looks for duplicates only after LTO, which has dropped all but one.
static enum ltod_status check_duplicates(struct plugin *plugin,
                                         const struct module *module) {
  FOR_EACH (symbol, module->reported) {
    if (symbol->def != LDPK_DEF || !decision_loses(symbol) ||
        (traits_of(plugin, symbol->name) & TRAIT_ASSIGNED))
      continue;
    const struct module *winner = find_winner(plugin, symbol->name);
    return plugin_fail(plugin, "duplicate symbol %s: defined in %s and in %s",
                       symbol->name, winner ? winner->name : "a native object",
                       module->name);
  }
  return LTOD_OK;
}

enum ltod_status mold_review(struct plugin *plugin) {
  FOR_EACH (module, plugin->modules)
    if ((*module)->is_linked && !plugin->handover.allow_duplicates &&
        check_duplicates(plugin, *module) != LTOD_OK)
      return LTOD_FAILED;
  return LTOD_OK;
}
