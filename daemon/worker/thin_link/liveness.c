// Which values the program can reach, and how it uses its variables.
#include "daemon/worker/thin_link/index.h"

struct walk {
  struct index *index;
  GPtrArray *left;   // Of values.
  bool has_conflict; // LLVM reports it.
};

// A value that prevails elsewhere is worth keeping only to inline it.
static bool is_worth_keeping(struct walk *walk, const struct value *value) {
  bool can_inline = false;
  bool can_interpose = false;
  FOR_EACH_COPY(copy, value) {
    can_inline |= is_odr(copy->flags) ||
                  copy->flags.linkage == LINKAGE_AVAILABLE_EXTERNALLY;
    can_interpose |= is_interposable(copy->flags);
  }
  walk->has_conflict |= can_inline && can_interpose;
  return can_inline;
}

static void reach(struct walk *walk, struct value *value, bool is_aliasee) {
  if (value->is_live || !value->first)
    return;
  bool prevails_elsewhere =
      value->spelling != SPELLING_NONE && !value->prevails;
  if (prevails_elsewhere && !is_aliasee && !is_worth_keeping(walk, value))
    return;
  value->is_live = true;
  FOR_EACH_COPY(copy, value)
  copy->flags.live = true;
  g_ptr_array_add(walk->left, value);
}

static void add_if_root(struct walk *walk, struct value *value) {
  FOR_EACH_COPY(copy, value) {
    copy->flags.live |= is_preserved(value);
    copy->keeps_callees = value->is_live; // LLVM stops at the first live copy.
    value->is_live |= copy->flags.live;
  }
  if (value->is_live)
    g_ptr_array_add(walk->left, value);
}

// As computeDeadSymbolsAndUpdateIndirectCalls.
bool mark_live(struct index *index) {
  g_autoptr(GPtrArray) left = g_ptr_array_new();
  struct walk walk = {index, left};
  bool preserves_any = false;
  for (uint32_t i = 0; i < index->value_count; i++) {
    preserves_any |= is_preserved(&index->values[i]);
    add_if_root(&walk, &index->values[i]);
  }
  while (left->len) {
    const struct value *value = left->pdata[--left->len];
    FOR_EACH_COPY(copy, value) {
      if (copy->global->kind == GLOBAL_ALIAS)
        reach(&walk, &index->values[base_of(index, copy)->value], true);
      for (uint32_t i = 0; i < edge_count(copy); i++)
        reach(&walk, target_at(index, copy, i), false);
    }
  }
  return preserves_any && !walk.has_conflict;
}

static void note_accesses(const struct index *index,
                          const struct definition *user) {
  for (uint32_t i = 0; i < user->global->reference_count; i++) {
    uint32_t access = edge_at(index, user, i).detail;
    struct value *used = target_at(index, user, i);
    used->is_written |= !(access & ACCESS_ONLY_READS);
    used->is_read |= !(access & ACCESS_ONLY_WRITES);
  }
}

static void propagate_from(const struct index *index, struct value *value) {
  bool is_dso_local = true;
  FOR_EACH_COPY(copy, value) {
    if (!copy->flags.live)
      break;
    if (is_interposable(copy->flags) || copy->global->not_importable ||
        is_preserved(value)) {
      struct definition *base = base_of(index, copy);
      base->flags.read_only = base->flags.write_only = false;
    }
    note_accesses(index, copy);
    is_dso_local &= copy->flags.dso_local;
  }
  FOR_EACH_COPY(copy, value)
  copy->flags.dso_local &= is_dso_local;
  value->is_dso_local = value->first && value->first->flags.dso_local;
}

// As ModuleSummaryIndex::propagateAttributes.
void propagate_attributes(struct index *index) {
  for (uint32_t i = 0; i < index->value_count; i++)
    propagate_from(index, &index->values[i]);
  for (size_t i = 0; i < index->first_definition[index->module_count]; i++) {
    const struct value *value = &index->values[index->definitions[i].value];
    struct definition *base = base_of(index, &index->definitions[i]);
    base->flags.read_only &= !value->is_written;
    base->flags.write_only &= !value->is_read;
  }
}
