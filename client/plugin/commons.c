// Common symbols of one name merge to the largest size and alignment. ThinLTO
// keeps just the one that prevails, and linkers let the first one prevail.
#include "client/plugin/plugin.h"

struct candidate {
  const struct ltod_symbol *symbol;
  struct ld_plugin_symbol *reported;
};

struct common_set {
  struct ltod_symbol merged;
  LIST(struct candidate) candidates;
  bool has_native;
};

static void widen(struct ltod_symbol *merged, uint64_t size,
                  uint64_t alignment) {
  merged->common_size = MAX(merged->common_size, (uint32_t)size);
  merged->common_alignment = MAX(merged->common_alignment, (uint32_t)alignment);
}

static void collect(struct plugin *plugin, const struct module *module,
                    GHashTable *by_name, GPtrArray *sets) {
  for (size_t i = 0; i < module->table.count; i++) {
    const struct ltod_symbol *symbol = &module->table.symbols[i];
    if (!symbol->common)
      continue;
    struct common_set *set = g_hash_table_lookup(by_name, symbol->name);
    if (!set) {
      set = arena_alloc(plugin->arena, 1, sizeof *set);
      set->merged = *symbol;
      g_hash_table_insert(by_name, (char *)symbol->name, set);
      g_ptr_array_add(sets, set);
    }
    widen(&set->merged, symbol->common_size, symbol->common_alignment);
    if (symbol->visibility != LTOD_DEFAULT)
      set->merged.visibility = symbol->visibility;
    list_push(plugin->arena, set->candidates,
              (struct candidate){symbol, &module->reported.at[i]});
  }
}

static bool covers(const struct ltod_symbol *symbol,
                   const struct ltod_symbol *merged) {
  return symbol->common_size == merged->common_size &&
         symbol->common_alignment == merged->common_alignment;
}

static void settle(struct plugin *plugin, const struct common_set *set) {
  const struct candidate *winner = NULL;
  const struct candidate *best = NULL;
  FOR_EACH (candidate, set->candidates) {
    if (decision_prevails(candidate->reported))
      winner = candidate;
    if (!best && covers(candidate->symbol, &set->merged))
      best = candidate;
  }
  // Without a winner or a native common symbol, a real definition has won.
  if (winner ? covers(winner->symbol, &set->merged) : !set->has_native)
    return;
  if (winner && best) {
    best->reported->resolution = winner->reported->resolution;
    winner->reported->resolution = LDPR_PREEMPTED_IR;
    return;
  }
  FOR_EACH (candidate, set->candidates)
    candidate->reported->resolution = LDPR_PREEMPTED_REG;
  list_push(plugin->arena, plugin->merged_commons, set->merged);
}

void commons_merge(struct plugin *plugin) {
  g_autoptr(GHashTable) by_name = names_table_new();
  g_autoptr(GPtrArray) sets = g_ptr_array_new();
  FOR_EACH (module, plugin->modules)
    if ((*module)->is_linked)
      collect(plugin, *module, by_name, sets);
  FOR_EACH (native, plugin->config.commons) {
    struct common_set *set = g_hash_table_lookup(by_name, native->name);
    if (set) {
      widen(&set->merged, native->size, native->alignment);
      set->has_native = true;
    }
  }
  for (size_t i = 0; i < sets->len; i++)
    settle(plugin, sets->pdata[i]);
}
