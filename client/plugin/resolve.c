// Turns the linker's decisions into the resolutions that lld would give LLVM.
#include "client/plugin/plugin.h"

// What holds for a name over all linked modules.
enum {
  NAME_NOT_PREEMPTIBLE = 1, // Some module restricts its visibility.
  NAME_MUST_EXPORT = 2,     // Some module cannot omit it.
};

struct resolver {
  struct plugin *plugin;
  GHashTable *names;
  bool is_executable;
};

static unsigned facts_of(const struct resolver *resolver, const char *name) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(resolver->names, name));
}

static void note_facts(struct resolver *resolver, const struct module *module) {
  for (size_t i = 0; i < module->table.count; i++) {
    const struct ltod_symbol *symbol = &module->table.symbols[i];
    unsigned facts =
        (symbol->visibility != LTOD_DEFAULT ? NAME_NOT_PREEMPTIBLE : 0) |
        (symbol->may_omit ? 0 : NAME_MUST_EXPORT);
    if (facts)
      g_hash_table_insert(
          resolver->names, (char *)symbol->name,
          GUINT_TO_POINTER(facts | facts_of(resolver, symbol->name)));
  }
}

// The linker defines __start_ and __stop_ symbols for such a section.
static bool is_c_identifier(const char *text) {
  return text && !g_ascii_isdigit(*text) &&
         !text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")];
}

static bool exports_all(const struct handover *handover) {
  return handover->export_dynamic || handover->output_kind == OUTPUT_SHARED;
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
    if (exports_all(&resolver->plugin->handover) &&
        !(facts_of(resolver, symbol->name) & NAME_MUST_EXPORT))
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
      plugin->handover.output_kind == OUTPUT_RELOCATABLE)
    bits |= LTOD_VISIBLE;
  if (traits & TRAIT_REDEFINED)
    bits |= LTOD_REDEFINED;
  if ((traits & (TRAIT_NOT_FINAL | TRAIT_REDEFINED)) || symbol->common ||
      !(resolver->is_executable ||
        (facts_of(resolver, symbol->name) & NAME_NOT_PREEMPTIBLE)))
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
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  struct resolver resolver = {plugin, names,
                              plugin->handover.output_kind <= OUTPUT_PIE};
  if (!resolver.is_executable || exports_all(&plugin->handover))
    FOR_EACH (module, plugin->modules)
      if ((*module)->is_linked)
        note_facts(&resolver, *module);
  FOR_EACH (module, plugin->modules)
    if ((*module)->is_linked)
      add_module(&resolver, *module);
}
