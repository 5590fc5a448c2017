// Turns the index into the facts of each backend, in the order that fact.h
// gives.
#include "daemon/worker/bridge/codec/fact.h"
#include "daemon/worker/thin_link/index.h"

#include <stdlib.h>

struct import {
  uint32_t rank; // Of its module.
  uint64_t guid;
  const struct definition *definition;
};

struct describer {
  struct index *index;
  const uint64_t *guids;
  // These have room for the most that any backend can need.
  struct fact *facts;
  struct import *imports;
  struct bridge_backend backend;
  size_t fact_count;
};

static struct fact *add_fact(struct describer *describer,
                             const struct definition *definition,
                             uint32_t module) {
  struct fact *fact = &describer->facts[describer->fact_count++];
  *fact = (struct fact){.guid = describer->guids[definition->value],
                        .live = definition->flags.live,
                        .dso_local = definition->flags.dso_local,
                        .read_only = definition->flags.read_only,
                        .write_only = definition->flags.write_only,
                        .module = module};
  return fact;
}

static void add_uses(struct describer *describer,
                     const struct definition *user) {
  const struct index *index = describer->index;
  if (!user->flags.live)
    return;
  describer->backend.instructions += user->global->instructions;
  for (uint32_t i = 0; i < edge_count(user); i++) {
    struct value *value = target_at(index, user, i);
    if (!value->is_dso_local || value->defined_in == index->turn ||
        value->visited_in == index->turn)
      continue;
    value->visited_in = index->turn;
    describer->facts[describer->fact_count++] =
        (struct fact){.guid = describer->guids[value - index->values],
                      .live = true,
                      .dso_local = true,
                      .module = NO_INPUT};
  }
}

static void add_own(struct describer *describer,
                    const struct definition *definition) {
  struct fact *fact = add_fact(describer, definition, 0);
  fact->linkage = definition->flags.linkage;
  fact->visibility = definition->flags.visibility;
  fact->can_auto_hide = definition->flags.can_auto_hide;
  fact->reads_nothing = definition->global->reads_nothing;
  fact->only_reads = definition->global->only_reads;
  fact->no_recurse = definition->global->no_recurse;
  fact->no_unwind = definition->global->no_unwind;
  add_uses(describer, definition);
}

static void add_source(struct describer *describer, uint32_t module) {
  struct bridge_backend *backend = &describer->backend;
  backend->sources.at[backend->sources.count++] = (struct bridge_source){
      module, describer->index->modules[module]->summary.hash};
}

static int by_source(const void *first, const void *second) {
  const struct import *a = first;
  const struct import *b = second;
  if (a->rank != b->rank)
    return a->rank < b->rank ? -1 : 1;
  return (a->guid > b->guid) - (a->guid < b->guid);
}

static void add_imports(struct describer *describer, uint32_t module) {
  const struct index *index = describer->index;
  const struct bridge_backend *backend = &describer->backend;
  size_t count = index->first_import[module + 1] - index->first_import[module];
  for (size_t i = 0; i < count; i++) {
    const struct definition *each =
        index->imports->pdata[index->first_import[module] + i];
    describer->imports[i] =
        (struct import){index->link->job->modules.at[each->module].rank,
                        describer->guids[each->value], each};
  }
  qsort(describer->imports, count, sizeof(struct import), by_source);
  for (size_t i = 0; i < count; i++) {
    const struct definition *each = describer->imports[i].definition;
    if (backend->sources.at[backend->sources.count - 1].input != each->module)
      add_source(describer, each->module);
    add_fact(describer, each, (uint32_t)backend->sources.count - 1);
    add_uses(describer, base_of(index, each));
  }
}

static void describe(struct describer *describer, uint32_t module) {
  struct index *index = describer->index;
  struct bridge_backend *backend = &describer->backend;
  index_enter_module(index, module);
  describer->fact_count = backend->sources.count = backend->instructions = 0;
  backend->task = MAX(index->link->job->options.partitions, 1) + module;
  add_source(describer, module);
  FOR_EACH_DEFINITION(definition, index, module)
  add_own(describer, definition);
  backend->index.own_fact_bytes = describer->fact_count * sizeof(struct fact);
  add_imports(describer, module);
  backend->index.facts =
      span_of(describer->facts, describer->fact_count * sizeof(struct fact));
  index->link->on_backend(index->link->context, backend);
}

void describe_backends(struct index *index) {
  size_t definitions = index->first_definition[index->module_count];
  g_autofree struct fact *facts =
      g_new(struct fact, (2 * definitions) + index->value_count);
  g_autofree struct import *imports = g_new(struct import, definitions + 1);
  g_autofree struct bridge_source *sources =
      g_new(struct bridge_source, definitions + 1);
  struct describer describer = {
      index,
      (const uint64_t *)index->link->summaries.guids->guids->data,
      facts,
      imports,
      {.sources.at = sources,
       .index.flags =
           bridge_linked_index_flags() | index->modules[0]->summary.flags}};
  // Old compilers always count blocks, though only sample profiles use that.
  if (digest_is_set(&index->link->job->options.sample_profile))
    for (uint32_t i = 0; i < index->module_count; i++)
      describer.backend.index.block_count +=
          index->modules[i]->summary.block_count;
  for (uint32_t i = 0; i < index->module_count; i++)
    describe(&describer, i);
}
