// Checks the linker's decisions for the mistakes that it is known to make.
#include "client/plugin/plugin.h"

#include "client/ld/target.h"
#include "common/base/mapping.h"
#include "common/formats/elf_file.h"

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

static bool forces_triple(const struct handover *handover) {
  FOR_EACH (option, handover->lto_options)
    if (g_str_has_prefix(*option, "mtriple="))
      return true;
  return false;
}

// The linkers cannot see which machine bitcode is for, and LLVM would inline
// one machine's functions into another's.
static enum ltod_status check_targets(struct plugin *plugin) {
  const struct target *target = target_of_emulation(plugin->handover.emulation);
  if (!target || forces_triple(&plugin->handover))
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

enum ltod_status review_decisions(struct plugin *plugin) {
  const struct handover *handover = &plugin->handover;
  FOR_EACH (module, plugin->modules)
    if (ask_linker(plugin, *module) != LTOD_OK)
      return LTOD_FAILED;

  if (handover->linker == LINKER_BFD)
    members_drop_probed(plugin);
  if (check_targets(plugin) != LTOD_OK)
    return LTOD_FAILED;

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
  if (!is_mold)
    return LTOD_OK;
  order_modules(plugin);
  return mold_review(plugin);
}

// Full LTO hands the constants of type tests to ThinLTO as absolute symbols.
static bool has_type_constants(const char *path) {
  struct error ignored;
  g_autoptr(GBytes) mapping = mapping_of_file(path, &ignored);
  struct elf_file native;
  if (!mapping || !elf_file_open(span_of_bytes(mapping), &native))
    return false;
  struct elf_symbol_table symbols = elf_file_symbols(&native);
  Elf64_Sym symbol;
  for (size_t i = symbols.first_global; i < symbols.count; i++)
    if (g_str_has_prefix(elf_file_symbol(&symbols, i, &symbol), "__typeid_") &&
        symbol.st_shndx == SHN_ABS)
      return true;
  return false;
}

enum ltod_status review_object(struct plugin *plugin,
                               const struct ltod_object *object) {
  const char *option = RESTART_WITHOUT_BFD
      "it rejects the constants of control-flow integrity and "
      "devirtualization in position-independent code";
  enum output_kind kind = plugin->handover.output_kind;
  if (plugin->handover.linker == LINKER_BFD && object->task == 0 &&
      (kind == OUTPUT_PIE || kind == OUTPUT_SHARED) &&
      has_type_constants(object->path))
    return plugin_restart(plugin, (text_list){&option, 1});
  return LTOD_OK;
}
