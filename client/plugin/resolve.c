// Turns the linker's decisions into the resolutions that lld would give LLVM.
#include "client/plugin/plugin.h"

struct resolver {
  struct plugin *plugin;
  GHashTable *restricted; // Names that some module hides or protects.
  GHashTable *omissible;  // Exported names that every module may omit.
  bool is_executable;
};

// Most links leave one of the sets empty, and then need not hash the name.
static bool has_name(GHashTable *names, const char *name) {
  return g_hash_table_size(names) && g_hash_table_contains(names, name);
}

// The linker defines __start_ and __stop_ symbols for such a section.
static bool is_c_identifier(const char *text) {
  return text && !g_ascii_isdigit(*text) &&
         !text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")];
}

static bool exports_all(const struct plugin_config *config) {
  return config->export_dynamic || config->output_kind == OUTPUT_SHARED;
}

static void collect_names(const struct resolver *resolver,
                          const struct module *module) {
  bool may_omit = exports_all(&resolver->plugin->config);
  for (size_t i = 0; i < module->table.count; i++) {
    const struct ltod_symbol *symbol = &module->table.symbols[i];
    if (!resolver->is_executable && symbol->visibility != LTOD_DEFAULT)
      g_hash_table_add(resolver->restricted, (char *)symbol->name);
    if (may_omit && symbol->may_omit &&
        module->reported.at[i].resolution == LDPR_PREVAILING_DEF_IRONLY_EXP)
      g_hash_table_add(resolver->omissible, (char *)symbol->name);
  }
}

static void drop_needed_names(const struct resolver *resolver,
                              const struct module *module) {
  for (size_t i = 0; i < module->table.count; i++)
    if (!module->table.symbols[i].may_omit)
      g_hash_table_remove(resolver->omissible, module->table.symbols[i].name);
}

static unsigned translate(const struct resolver *resolver,
                          const struct ltod_symbol *symbol, int decision) {
  unsigned prevailing = symbol->undefined ? 0 : LTOD_PREVAILING;
  switch (decision) {
  case LDPR_PREVAILING_DEF:
    return prevailing | LTOD_VISIBLE | LTOD_FINAL;
  case LDPR_PREVAILING_DEF_IRONLY:
    return prevailing | LTOD_FINAL;
  case LDPR_PREVAILING_DEF_IRONLY_EXP:
    // Whoever else needs an inline function has a copy, unless it asked for
    // this one by name.
    if (symbol->may_omit && has_name(resolver->omissible, symbol->name))
      return prevailing | LTOD_EXPORT_DYNAMIC | LTOD_FINAL;
    return prevailing | LTOD_VISIBLE | LTOD_EXPORT_DYNAMIC | LTOD_FINAL;
  case LDPR_PREEMPTED_REG:
  case LDPR_RESOLVED_EXEC:
    return LTOD_VISIBLE | LTOD_FINAL;
  case LDPR_PREEMPTED_IR:
  case LDPR_RESOLVED_IR:
    return LTOD_FINAL;
  case LDPR_RESOLVED_DYN:
    return LTOD_EXPORT_DYNAMIC;
  default:
    return 0;
  }
}

static uint8_t resolve_symbol(const struct resolver *resolver,
                              const struct ltod_symbol *symbol, int decision) {
  const struct plugin *plugin = resolver->plugin;
  unsigned traits = traits_of(plugin, symbol->name);
  unsigned bits = translate(resolver, symbol, decision);
  if ((traits & TRAIT_KEPT) || is_c_identifier(symbol->section) ||
      plugin->config.output_kind == OUTPUT_RELOCATABLE)
    bits |= LTOD_VISIBLE;
  if (traits & TRAIT_REDEFINED)
    bits |= LTOD_REDEFINED;
  if ((traits & (TRAIT_NOT_FINAL | TRAIT_REDEFINED)) || symbol->common ||
      !(resolver->is_executable || symbol->visibility != LTOD_DEFAULT ||
        has_name(resolver->restricted, symbol->name)))
    bits &= ~LTOD_FINAL;
  return (uint8_t)bits;
}

static void add_module(const struct resolver *resolver,
                       const struct module *module) {
  size_t count = module->table.count;
  g_autofree uint8_t *resolutions = g_malloc(count);
  for (size_t i = 0; i < count; i++)
    resolutions[i] = resolve_symbol(resolver, &module->table.symbols[i],
                                    module->reported.at[i].resolution);
  ltod_link_add(resolver->plugin->link, module->input, resolutions, count);
}

void resolve_modules(struct plugin *plugin) {
  g_autoptr(GHashTable) restricted = names_table_new();
  g_autoptr(GHashTable) omissible = names_table_new();
  struct resolver resolver = {plugin, restricted, omissible,
                              plugin->config.output_kind <= OUTPUT_PIE};
  FOR_EACH (module, plugin->modules)
    if ((*module)->is_linked)
      collect_names(&resolver, *module);
  FOR_EACH (module, plugin->modules)
    if ((*module)->is_linked && g_hash_table_size(omissible))
      drop_needed_names(&resolver, *module);
  FOR_EACH (module, plugin->modules)
    if ((*module)->is_linked)
      add_module(&resolver, *module);
}
