// The linkage and visibility that each definition ends up with.
#include "daemon/worker/thin_link/index.h"

// As thinLTOInternalizeAndPromoteGUID.
static void internalize_or_promote(const struct index *index,
                                   const struct value *value) {
  bool is_seen_outside = value->is_external && value->prevails &&
                         value->spelling != SPELLING_NONE && value->is_live;
  FOR_EACH_COPY(copy, value) {
    struct global_flags *flags = &copy->flags;
    bool is_only_weak_copy = (is_odr(*flags) || is_interposable(*flags)) &&
                             flags->linkage != LINKAGE_EXTERNAL_WEAK &&
                             !value->first->next && is_prevailing(index, copy);
    if (is_seen_outside || copy->is_exported || copy->is_used_by_export) {
      if (is_local(*flags))
        flags->linkage = LINKAGE_EXTERNAL;
    } else if (flags->linkage == LINKAGE_EXTERNAL || is_only_weak_copy) {
      flags->linkage = LINKAGE_INTERNAL;
    }
  }
}

// As thinLTOResolvePrevailingGUID.
static void resolve_prevailing(const struct index *index,
                               const struct value *value) {
  enum visibility visibility = VISIBILITY_DEFAULT;
  bool can_auto_hide = !is_preserved(value);
  FOR_EACH_COPY(copy, value) {
    if (visibility != VISIBILITY_HIDDEN &&
        copy->flags.visibility != VISIBILITY_DEFAULT)
      visibility = copy->flags.visibility;
    can_auto_hide &= copy->flags.can_auto_hide;
  }
  FOR_EACH_COPY(copy, value) {
    struct global_flags *flags = &copy->flags;
    if (is_local(*flags) || flags->linkage == LINKAGE_APPENDING)
      continue;
    flags->visibility = visibility;
    if (!is_prevailing(index, copy)) {
      if (copy->global->kind != GLOBAL_ALIAS && !copy->global->is_aliasee)
        flags->linkage = LINKAGE_AVAILABLE_EXTERNALLY;
    } else if (flags->linkage == LINKAGE_LINK_ONCE_ANY ||
               flags->linkage == LINKAGE_LINK_ONCE_ODR) {
      flags->linkage = is_odr(*flags) ? LINKAGE_WEAK_ODR : LINKAGE_WEAK_ANY;
      flags->can_auto_hide = can_auto_hide;
    }
  }
}

void decide_linkages(struct index *index) {
  for (uint32_t i = 0; i < index->value_count; i++) {
    internalize_or_promote(index, &index->values[i]);
    resolve_prevailing(index, &index->values[i]);
  }
}
