// Builds the combined index from summaries and the linker's resolutions.
#include "daemon/worker/thin_link/index.h"

#define MANY_PARTITIONS UINT32_MAX

void index_fini(struct index *index) {
  g_free(index->values);
  g_free(index->definitions);
  g_free(index->first_definition);
  g_free(index->first_import);
  g_clear_pointer(&index->imports, g_ptr_array_unref);
}

void index_enter_module(struct index *index, uint32_t module) {
  index->turn++;
  FOR_EACH_DEFINITION(definition, index, module)
  index->values[definition->value].defined_in = index->turn;
}

// As addOriginalName.
static void note_original_name(struct value *original, uint32_t local) {
  original->has_ambiguous_redirect |=
      original->redirect && original->redirect != local;
  original->redirect = local;
}

// As updateValueInfoForIndirectCalls.
static void drop_unusable_redirect(const struct index *index,
                                   struct value *value) {
  bool is_usable = !value->first && !value->has_ambiguous_redirect;
  FOR_EACH_COPY(copy, &index->values[value->redirect])
  is_usable &= copy->global->kind != GLOBAL_VARIABLE;
  if (!is_usable)
    value->redirect = 0;
}

// It goes backwards, so that each value's copies end up in link order.
static void add_definitions(struct index *index, uint32_t position) {
  const struct thin_module *module = index->modules[position];
  struct definition *all =
      index->definitions + index->first_definition[position];
  for (uint32_t i = 0; i < module->global_count; i++) {
    const struct summary_global *global = &module->globals[i];
    uint32_t number = module->numbers[global->name];
    struct value *value = &index->values[number];
    all[i] = (struct definition){global, value->first, position, number,
                                 .flags = global->flags};
    value->first = &all[i];
    if (global->original_name != global->name)
      note_original_name(&index->values[module->numbers[global->original_name]],
                         number);
  }
}

void combine_summaries(struct index *index) {
  const struct thin_link *link = index->link;
  uint32_t count = (uint32_t)link->job->modules.count;
  index->modules = link->summaries.modules;
  index->module_count = count;
  index->value_count = link->summaries.guids->guids->len;
  index->values = g_new0(struct value, index->value_count);
  index->first_definition = g_new0(size_t, count + 1);
  for (uint32_t i = 0; i < count; i++)
    index->first_definition[i + 1] =
        index->first_definition[i] + index->modules[i]->global_count;
  index->definitions =
      g_new(struct definition, index->first_definition[count] + 1);
  for (uint32_t i = count; i-- > 0;)
    add_definitions(index, i);
  for (uint32_t i = 0; i < index->value_count; i++)
    if (index->values[i].redirect)
      drop_unusable_redirect(index, &index->values[i]);
}

// As LTO::addModuleToGlobalRes.
static void resolve_value(struct value *value, struct summary_symbol symbol,
                          uint8_t resolution, uint32_t partition) {
  bool prevails = resolution & RESOLUTION_PREVAILING;
  if (prevails || (!value->prevails && value->spelling == SPELLING_NONE))
    value->spelling = symbol.spelling;
  value->prevails |= prevails;
  bool is_visible = value->spelling != symbol.spelling || symbol.is_used ||
                    (resolution & RESOLUTION_VISIBLE);
  value->is_visible |= is_visible;
  value->partition = is_visible || (resolution & RESOLUTION_REDEFINED) ||
                             (value->partition && value->partition != partition)
                         ? MANY_PARTITIONS
                         : partition;
  value->is_external = value->partition == MANY_PARTITIONS;
  if (prevails && symbol.spelling != SPELLING_NONE)
    value->prevailing_module = partition;
}

// As LTO::addThinLTO.
static void resolve_definition(struct definition *definition,
                               uint8_t resolution) {
  if ((resolution & RESOLUTION_PREVAILING) &&
      (resolution & RESOLUTION_REDEFINED))
    definition->flags.linkage = LINKAGE_WEAK_ANY;
  definition->flags.dso_local |= (resolution & RESOLUTION_FINAL) != 0;
}

void apply_resolutions(struct index *index) {
  for (uint32_t i = 0; i < index->module_count; i++) {
    const struct thin_module *module = index->modules[i];
    const uint8_t *resolutions =
        index->link->job->modules.at[i].resolutions.data;
    for (uint32_t at = 0; at < module->symbol_count; at++) {
      struct summary_symbol symbol = module->symbols[at];
      resolve_value(&index->values[module->numbers[symbol.name]], symbol,
                    resolutions[at], i + 1);
      if (symbol.spelling != SPELLING_NONE && symbol.global != NO_GLOBAL)
        resolve_definition(
            &index->definitions[index->first_definition[i] + symbol.global],
            resolutions[at]);
    }
  }
}
