// The combined index of a thin link, and the steps that work on it. Beside
// each is the function of LLVM whose decisions it makes.
#pragma once

#include "daemon/worker/thin_link/thin_link.h"

// One module's copy of a value: LLVM's GlobalValueSummary.
struct definition {
  const struct summary_global *global;
  struct definition *next; // Of the same value, in link order.
  uint32_t module;
  uint32_t value;
  uint32_t importer; // The turn in which it was last imported.
  struct global_flags flags;
  bool is_exported : 1;       // Some module imports it,
  bool is_used_by_export : 1; // or something that uses it.
  bool keeps_callees : 1;     // Its calls are not redirected.
};

// All that has one GUID: LLVM's ValueInfo. Modules are counted from one here,
// and zero is none.
struct value {
  struct definition *first;
  uint32_t prevailing_module;
  // The local that a profile's call means, since it knows only the bare name.
  uint32_t redirect;
  // Each step that takes modules in turn has these for the present one.
  uint32_t defined_in; // A turn.
  uint32_t visited_in;
  union {
    uint32_t partition; // While symbols are resolved.
    uint32_t threshold; // While imports are chosen.
  };
  uint16_t spelling : 2, prevails : 1, is_visible : 1, is_external : 1,
      is_live : 1, has_ambiguous_redirect : 1, is_read : 1, is_written : 1,
      is_imported : 1, is_dso_local : 1;
};

struct index {
  const struct thin_link *link;
  const struct thin_module *const *modules;
  uint32_t module_count;
  uint32_t value_count;
  struct value *values; // By the number of the GUID.
  struct definition *definitions;
  // Both have one more item than there are modules.
  size_t *first_definition;
  size_t *first_import;
  GPtrArray *imports; // Of definitions.
  uint32_t turn;
};

void index_fini(struct index *index);
#define auto_index __attribute__((cleanup(index_fini))) struct index

// BitcodeModule::readSummary
void combine_summaries(struct index *index);
// LTO::addModuleToGlobalRes and LTO::addThinLTO
void apply_resolutions(struct index *index);
// computeDeadSymbolsAndUpdateIndirectCalls. False if that has a special case.
bool mark_live(struct index *index);
// ModuleSummaryIndex::propagateAttributes
void propagate_attributes(struct index *index);
// The two halves of ComputeCrossModuleImport
void choose_imports(struct index *index);
void export_what_imports_use(struct index *index);
// thinLTOInternalizeAndPromoteInIndex and thinLTOResolvePrevailingInIndex
void decide_linkages(struct index *index);
// collectDefinedGVSummariesPerModule, and what thinBackend reads of the index
void describe_backends(struct index *index);

// Starts a module's turn, in which its values have `defined_in` equal to the
// turn.
void index_enter_module(struct index *index, uint32_t module);

// NOLINTBEGIN(bugprone-macro-parentheses): The arguments are declared.
#define FOR_EACH_COPY(copy, value)                                             \
  for (struct definition *copy = (value)->first; copy; copy = copy->next)

#define FOR_EACH_DEFINITION(definition_, index, module)                        \
  for (struct definition *definition_ =                                        \
           (index)->definitions + (index)->first_definition[module];           \
       definition_ <                                                           \
       (index)->definitions + (index)->first_definition[(module) + 1];         \
       definition_++)
// NOLINTEND(bugprone-macro-parentheses)

static inline struct definition *base_of(const struct index *index,
                                         const struct definition *definition) {
  return &index->definitions[index->first_definition[definition->module] +
                             definition->global->base];
}

// Its references come first, then its calls.
static inline uint32_t edge_count(const struct definition *definition) {
  return definition->global->reference_count + definition->global->call_count;
}

static inline struct summary_edge edge_at(const struct index *index,
                                          const struct definition *definition,
                                          uint32_t position) {
  return index->modules[definition->module]
      ->edges[definition->global->first_edge + position];
}

static inline struct value *target_at(const struct index *index,
                                      const struct definition *definition,
                                      uint32_t position) {
  struct value *value =
      &index->values[index->modules[definition->module]
                         ->numbers[edge_at(index, definition, position).name]];
  return value->redirect && !definition->keeps_callees &&
                 position >= definition->global->reference_count
             ? &index->values[value->redirect]
             : value;
}

static inline bool is_preserved(const struct value *value) {
  return value->spelling != SPELLING_NONE && value->prevails &&
         value->is_visible;
}

static inline bool is_prevailing(const struct index *index,
                                 const struct definition *definition) {
  return index->values[definition->value].prevailing_module ==
         definition->module + 1;
}

static inline bool is_local(struct global_flags flags) {
  return flags.linkage == LINKAGE_INTERNAL || flags.linkage == LINKAGE_PRIVATE;
}

static inline bool is_odr(struct global_flags flags) {
  return flags.linkage == LINKAGE_LINK_ONCE_ODR ||
         flags.linkage == LINKAGE_WEAK_ODR;
}

static inline bool is_interposable(struct global_flags flags) {
  return flags.linkage == LINKAGE_LINK_ONCE_ANY ||
         flags.linkage == LINKAGE_WEAK_ANY || flags.linkage == LINKAGE_COMMON ||
         flags.linkage == LINKAGE_EXTERNAL_WEAK;
}
