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

enum ltod_status review_decisions(struct plugin *plugin) {
  const struct handover *handover = &plugin->handover;
  FOR_EACH (module, plugin->modules)
    if (ask_linker(plugin, *module) != LTOD_OK)
      return LTOD_FAILED;

  if (handover->linker == LINKER_BFD)
    members_drop_probed(plugin);

  text_list options = {0};
  FOR_EACH (module, plugin->modules)
    list_new_libraries(plugin, *module, &options);
  bool is_mold = handover->linker == LINKER_MOLD;
  const char *obstacle = is_mold ? mold_find_obstacle(plugin) : NULL;
  if (obstacle)
    list_push(plugin->arena, options,
              arena_printf(plugin->arena, RESTART_WITHOUT_MOLD "%s", obstacle));
  if (options.count)
    return plugin_restart(plugin, options);
  return is_mold ? mold_review(plugin) : LTOD_OK;
}
