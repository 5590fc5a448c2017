// Reads how the linker has resolved the symbols of each module.
#include "client/plugin/plugin.h"

#include "client/ld/target.h"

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

static bool forces_triple(const struct plugin_config *config) {
  FOR_EACH (option, config->lto_options)
    if (g_str_has_prefix(*option, "mtriple="))
      return true;
  return false;
}

// The linkers cannot see which machine bitcode is for, and LLVM would inline
// one machine's functions into another's.
static enum ltod_status check_targets(struct plugin *plugin) {
  const struct target *target = target_of_emulation(plugin->config.emulation);
  if (!target || forces_triple(&plugin->config))
    return LTOD_OK;
  const char *checked = "";
  FOR_EACH (module, plugin->modules) {
    const char *triple = ltod_link_triple(plugin->link, (*module)->input);
    if (!(*module)->is_linked || !*triple || strcmp(triple, checked) == 0)
      continue;
    if (!target_takes(target, triple))
      return plugin_fail(plugin, "%s is bitcode for %s, but the link is for %s",
                         (*module)->name, triple, target->emulation);
    checked = triple;
  }
  return LTOD_OK;
}

enum ltod_status decisions_read(struct plugin *plugin) {
  const struct plugin_config *config = &plugin->config;
  FOR_EACH (module, plugin->modules)
    if (ask_linker(plugin, *module) != LTOD_OK)
      return LTOD_FAILED;

  if (config->linker == LINKER_BFD)
    members_drop_probed(plugin);
  if (check_targets(plugin) != LTOD_OK)
    return LTOD_FAILED;

  return config->linker == LINKER_MOLD ? mold_check(plugin) : LTOD_OK;
}
