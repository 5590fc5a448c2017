#include "daemon/worker/thin_link/module.h"

#define F(name) FIELD(module_summary, name)
SCHEMA(module_summary, F(source), F(triple), F(bitcode_bytes),
       F(function_names), F(is_plain), F(hash), F(flags), F(block_count),
       F(guids), F(globals), F(edges), F(symbols));
#undef F

void guid_table_init(struct guid_table *table) {
  table->numbers = g_hash_table_new(NULL, NULL);
  table->guids = g_array_new(false, true, sizeof(uint64_t));
  g_array_set_size(table->guids, 1);
}

void guid_table_fini(struct guid_table *table) {
  g_clear_pointer(&table->numbers, g_hash_table_unref);
  g_clear_pointer(&table->guids, g_array_unref);
}

static uint32_t number_of(struct guid_table *table, uint64_t guid) {
  void *key = GSIZE_TO_POINTER(guid);
  uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(table->numbers, key));
  if (number)
    return number;
  g_hash_table_insert(table->numbers, key, GUINT_TO_POINTER(table->guids->len));
  g_array_append_val(table->guids, guid);
  return table->guids->len - 1;
}

void thin_module_number(struct thin_module *module, struct guid_table *table) {
  const uint64_t *guids = (const uint64_t *)module->summary.guids.data;
  for (uint32_t i = 0; i < module->name_count; i++)
    module->numbers[i] = number_of(table, guids[i]);
}

static bool is_sound_global(const struct thin_module *module,
                            const struct summary_global *global,
                            size_t edge_count) {
  if (global->name >= module->name_count ||
      global->original_name >= module->name_count ||
      global->base >= module->global_count ||
      (uint64_t)global->first_edge + global->reference_count +
              global->call_count >
          edge_count)
    return false;
  const struct summary_edge *calls =
      module->edges + global->first_edge + global->reference_count;
  for (uint32_t i = 0; i < global->call_count; i++)
    if (calls[i].detail > HOTNESS_CRITICAL)
      return false;
  return true;
}

static bool is_sound(const struct thin_module *module) {
  size_t edge_count = module->summary.edges.size / sizeof *module->edges;
  bool sound = true;
  for (size_t i = 0; i < edge_count; i++)
    sound &= module->edges[i].name < module->name_count;
  for (uint32_t i = 0; i < module->global_count; i++)
    sound &= is_sound_global(module, &module->globals[i], edge_count);
  for (uint32_t i = 0; i < module->symbol_count; i++)
    sound &= module->symbols[i].name < module->name_count &&
             (module->symbols[i].global < module->global_count ||
              module->symbols[i].global == NO_GLOBAL);
  return sound;
}

// The module and all of its parts, each aligned, are one allocation.
static struct thin_module *pack(struct module_summary summary) {
  struct span source = span_of(summary.source, strlen(summary.source) + 1);
  struct span triple = span_of(summary.triple, strlen(summary.triple) + 1);
  struct span *parts[] = {
      &source,        &triple,         &summary.function_names,
      &summary.hash,  &summary.guids,  &summary.globals,
      &summary.edges, &summary.symbols};
  size_t names = summary.guids.size / sizeof(uint64_t);
  size_t size = sizeof(struct thin_module) + (names * sizeof(uint32_t));
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    size += parts[i]->size + sizeof(uint64_t);
  struct thin_module *module = g_malloc(size);
  uint8_t *next = (uint8_t *)(module + 1);
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    if (parts[i]->size)
      memcpy(next, parts[i]->data, parts[i]->size);
    parts[i]->data = next;
    next += (parts[i]->size + sizeof(uint64_t) - 1) & -sizeof(uint64_t);
  }
  summary.source = (const char *)source.data;
  summary.triple = (const char *)triple.data;
  *module = (struct thin_module){
      .summary = summary,
      .globals = (const void *)summary.globals.data,
      .edges = (const void *)summary.edges.data,
      .symbols = (const void *)summary.symbols.data,
      .global_count =
          (uint32_t)(summary.globals.size / sizeof *module->globals),
      .symbol_count =
          (uint32_t)(summary.symbols.size / sizeof *module->symbols),
      .name_count = (uint32_t)names,
      .numbers = (void *)next};
  return module;
}

struct thin_module *thin_module_new(struct span encoded) {
  g_autoptr(arena_t) arena = arena_new();
  struct module_summary summary;
  struct error ignored;
  if (record_decode(&module_summary_schema, encoded, arena, &summary,
                    &ignored) < 0)
    return NULL;
  g_autofree struct thin_module *module = pack(summary);
  return is_sound(module) ? g_steal_pointer(&module) : NULL;
}

void thin_module_free(struct thin_module *module) {
  g_free(module);
}
