// What each module imports from the others, as in ComputeCrossModuleImport.
#include "daemon/worker/thin_link/index.h"

struct pending {
  const struct definition *function;
  uint32_t threshold;
};

struct importer {
  struct index *index;
  uint32_t module;
  GArray *functions;    // Pending ones.
  GPtrArray *variables; // Imported, with references still to follow.
};

// Returns whether it is new.
static bool import(const struct importer *importer,
                   struct definition *definition) {
  struct index *index = importer->index;
  if (definition->importer == index->turn)
    return false;
  definition->importer = index->turn;
  definition->is_exported = true;
  g_ptr_array_add(index->imports, definition);
  return true;
}

// Locals of files with one name share a GUID.
static bool is_others_local(const struct value *value,
                            const struct definition *copy,
                            const struct definition *user) {
  return value->first->next && is_local(copy->flags) &&
         copy->module != user->module;
}

static bool wants_variable(const struct importer *importer,
                           const struct value *value) {
  if (value->defined_in != importer->index->turn)
    return true;
  if (!value->first->next || value->prevailing_module == importer->module + 1)
    return false;
  FOR_EACH_COPY(copy, value)
  if (copy->module == importer->module)
    return is_interposable(copy->flags);
  return false;
}

// As ModuleSummaryIndex::canImportGlobalVar.
static bool can_import_variable(const struct definition *copy) {
  const struct summary_global *global = copy->global;
  return global->kind == GLOBAL_VARIABLE && !is_interposable(copy->flags) &&
         !global->not_importable &&
         (global->is_constant || copy->flags.read_only ||
          copy->flags.write_only || !global->reference_count);
}

static void import_variable(const struct importer *importer,
                            const struct value *value,
                            const struct definition *user) {
  FOR_EACH_COPY(copy, value) {
    if (!can_import_variable(copy) || is_others_local(value, copy, user))
      continue;
    if (import(importer, copy) && !copy->flags.write_only)
      g_ptr_array_add(importer->variables, copy);
    return;
  }
}

// As GlobalsImporter.
static void import_variables(const struct importer *importer,
                             const struct definition *user) {
  GPtrArray *left = importer->variables;
  for (;; user = left->pdata[--left->len]) {
    for (uint32_t i = 0; i < user->global->reference_count; i++) {
      const struct value *value = target_at(importer->index, user, i);
      if (wants_variable(importer, value))
        import_variable(importer, value, user);
    }
    if (!left->len)
      return;
  }
}

// As selectCallee.
static struct definition *select_callee(const struct index *index,
                                        const struct value *value,
                                        const struct definition *caller,
                                        uint32_t threshold) {
  FOR_EACH_COPY(copy, value) {
    const struct definition *base = base_of(index, copy);
    const struct summary_global *body = base->global;
    if (copy->flags.live && !is_interposable(copy->flags) &&
        body->kind == GLOBAL_FUNCTION &&
        !is_others_local(value, base, caller) && !body->not_importable &&
        !body->no_inline &&
        (body->instructions <= threshold || body->always_inline))
      return copy;
  }
  return NULL;
}

static struct definition *imported_copy(const struct index *index,
                                        const struct value *value) {
  FOR_EACH_COPY(copy, value)
  if (copy->importer == index->turn &&
      base_of(index, copy)->global->kind == GLOBAL_FUNCTION)
    return copy;
  return NULL;
}

// Returns the callee, if its own calls must be looked at, maybe again.
static const struct definition *import_callee(const struct importer *importer,
                                              struct value *value,
                                              const struct definition *caller,
                                              float limit) {
  const struct index *index = importer->index;
  bool is_visited = value->visited_in == index->turn;
  if (is_visited && limit <= (float)value->threshold)
    return NULL;
  value->visited_in = index->turn;
  value->threshold = (uint32_t)limit;
  struct definition *callee =
      is_visited && value->is_imported
          ? imported_copy(index, value)
          : select_callee(index, value, caller, (uint32_t)limit);
  value->is_imported = callee != NULL;
  if (!callee)
    return NULL;
  import(importer, callee);
  return base_of(index, callee);
}

// As computeImportForFunction. The arithmetic is LLVM's, in floats.
static void import_for(const struct importer *importer, struct pending caller) {
  const struct index *index = importer->index;
  const struct import_limits *limits = &index->link->limits;
  const struct definition *function = caller.function;
  import_variables(importer, function);
  for (uint32_t i = function->global->reference_count; i < edge_count(function);
       i++) {
    struct value *value = target_at(index, function, i);
    if (value->defined_in == index->turn || !value->first)
      continue;
    uint32_t hotness = edge_at(index, function, i).detail;
    float threshold = (float)caller.threshold;
    float decay = hotness == HOTNESS_HOT ? limits->hot_decay : limits->decay;
    struct pending callee = {
        import_callee(importer, value, function,
                      threshold * limits->multipliers[hotness]),
        (uint32_t)(threshold * decay)};
    if (callee.function)
      g_array_append_val(importer->functions, callee);
  }
}

static void import_for_module(const struct importer *importer) {
  struct index *index = importer->index;
  GArray *left = importer->functions;
  index_enter_module(index, importer->module);
  FOR_EACH_DEFINITION(definition, index, importer->module) {
    const struct definition *base = base_of(index, definition);
    if (definition->flags.live && base->global->kind == GLOBAL_FUNCTION)
      import_for(importer,
                 (struct pending){base, index->link->limits.instructions});
  }
  while (left->len)
    import_for(importer, g_array_index(left, struct pending, --left->len));
}

void choose_imports(struct index *index) {
  g_autoptr(GArray) functions =
      g_array_new(false, false, sizeof(struct pending));
  g_autoptr(GPtrArray) variables = g_ptr_array_new();
  index->imports = g_ptr_array_new();
  index->first_import = g_new0(size_t, index->module_count + 1);
  for (uint32_t i = 0; i < index->module_count; i++) {
    import_for_module(&(struct importer){index, i, functions, variables});
    index->first_import[i + 1] = index->imports->len;
  }
}

static void visit_uses(const struct index *index,
                       const struct definition *user) {
  if (user->flags.write_only)
    return; // Its initializer becomes zeroes.
  for (uint32_t i = 0; i < edge_count(user); i++)
    target_at(index, user, i)->visited_in = index->turn;
}

void export_what_imports_use(struct index *index) {
  for (uint32_t i = 0; i < index->module_count; i++) {
    index->turn++;
    FOR_EACH_DEFINITION(definition, index, i)
    if (definition->is_exported)
      visit_uses(index, base_of(index, definition));
    FOR_EACH_DEFINITION(definition, index, i)
    definition->is_used_by_export =
        index->values[definition->value].visited_in == index->turn;
  }
}
