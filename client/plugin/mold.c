// What only mold needs.
#include "client/plugin/plugin.h"

#include "common/formats/elf_file.h"
#include "common/formats/response_file.h"

static int compare_places(const void *left, const void *right) {
  const struct module *a = *(struct module *const *)left;
  const struct module *b = *(struct module *const *)right;
  if (a->rank != b->rank)
    return a->rank < b->rank ? -1 : 1;
  int order = strcmp(a->path, b->path);
  return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

// Recent versions of mold claim files in no fixed order. This is the order of
// the older ones.
static void sort_modules(struct plugin *plugin) {
  g_autofree char *directory = g_get_current_dir();
  g_autoptr(GHashTable) ranks =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  text_list files = plugin->config.files;
  for (size_t i = files.count; i > 0; i--)
    g_hash_table_insert(ranks,
                        g_canonicalize_filename(files.at[i - 1], directory),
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

static const struct module *find_winner(const struct plugin *plugin,
                                        const char *name) {
  FOR_EACH (module, plugin->modules)
    FOR_EACH (symbol, (*module)->reported)
      if ((*module)->is_linked && decision_prevails(symbol) &&
          strcmp(symbol->name, name) == 0)
        return *module;
  return NULL;
}

static enum ltod_status check_symbol(struct plugin *plugin,
                                     const struct module *module,
                                     const struct ld_plugin_symbol *symbol) {
  if (symbol->def == LDPK_COMMON &&
      plugin->config.output_kind == OUTPUT_RELOCATABLE)
    return plugin_fail(plugin, "%s: with -r, mold loses the common symbol %s",
                       module->name, symbol->name);
  // mold looks for duplicates only after LTO, which has dropped all but one.
  if (symbol->def != LDPK_DEF || !decision_loses(symbol) ||
      plugin->config.allow_duplicates || strchr(symbol->name, '@') ||
      (traits_of(plugin, symbol->name) & TRAIT_ASSIGNED))
    return LTOD_OK;
  const struct module *winner = find_winner(plugin, symbol->name);
  return plugin_fail(plugin, "duplicate symbol %s: defined in %s and in %s",
                     symbol->name, winner ? winner->name : "a native object",
                     module->name);
}

enum ltod_status mold_check(struct plugin *plugin) {
  sort_modules(plugin);
  FOR_EACH (module, plugin->modules)
    FOR_EACH (symbol, (*module)->reported)
      if ((*module)->is_linked &&
          check_symbol(plugin, *module, symbol) != LTOD_OK)
        return LTOD_FAILED;
  return LTOD_OK;
}

static char kind_of(const Elf64_Sym *symbol) {
  bool is_strong = ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL;
  if (symbol->st_shndx == SHN_UNDEF)
    return is_strong ? LDPK_UNDEF : LDPK_WEAKUNDEF;
  if (symbol->st_shndx == SHN_COMMON)
    return LDPK_COMMON;
  return is_strong ? LDPK_DEF : LDPK_WEAKDEF;
}

enum ltod_status mold_claim_native(struct plugin *plugin,
                                   struct module *module) {
  struct elf_file native;
  if (!elf_file_open(module->bitcode, &native))
    return plugin_fail(plugin, "%s is not a valid object", module->name);
  struct elf_symbol_table symbols = elf_file_symbols(&native);
  for (size_t i = symbols.first_global; i < symbols.count; i++) {
    Elf64_Sym symbol;
    const char *name = elf_file_symbol(&symbols, i, &symbol);
    if (g_str_equal(name, "__gnu_lto_slim"))
      return plugin_fail(
          plugin, "%s has only GCC's IR; compile it with -ffat-lto-objects",
          module->name);
    traits_add(plugin, name, TRAIT_KEPT); // mold takes its uses for IR's.
    list_push(plugin->arena, module->reported,
              (struct ld_plugin_symbol){.name = (char *)name,
                                        .def = kind_of(&symbol),
                                        .size = symbol.st_size});
  }
  list_push(plugin->arena, plugin->natives, module);
  return LTOD_OK;
}

enum ltod_status mold_add_natives(struct plugin *plugin) {
  FOR_EACH (each, plugin->natives) {
    struct module *module = *each;
    if (plugin->calls.get_symbols(module->handle, (int)module->reported.count,
                                  module->reported.at) != LDPS_OK)
      continue;
    struct error err;
    const char *path = module->offset ? inherited_file_new(module->bitcode,
                                                           plugin->arena, &err)
                                      : module->path;
    if (!path)
      return plugin_fail(plugin, "%s: %s", module->name, err.text);
    if (plugin->calls.add_input_file(path) != LDPS_OK)
      return plugin_fail(plugin, "the linker rejects %s", module->name);
  }
  return LTOD_OK;
}
