// A map from old real values to new ones, learned from pairs of slices whose
// canonical bytes are equal, and applied to the values of a whole module.
//
// An old and a new value are a pair if they have the same placeholder, since
// they then stand in the same places. The order of the lists means nothing.
//
// That gives what a fresh import would, provided that things which were equal
// stay equal, and things which differed still do. So each call returns false
// if one old value would have two new ones, or two would become one, or
// names whose order is in the key would change places. A module's
// values do not tell which module each came from, so the caller must also make
// sure that no other module has a file that the map touches.
#pragma once

#include "daemon/worker/restore/values.h"

typedef struct remap remap_t;

struct remap *remap_new(struct arena *arena);
void remap_free(struct remap *remap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(remap_t, remap_free)

// Only the names that end in the source's own suffix may differ.
bool remap_add_names(struct remap *remap, const struct real_values *old,
                     const char *old_suffix, const struct real_values *new,
                     const char *new_suffix);

// Adds the lines and the checksums.
bool remap_add_lines(struct remap *remap, const struct real_values *old,
                     const struct real_values *new);

// Whether any file has a new checksum or a line that has moved.
bool remap_touches_files(const struct remap *remap);

// Whether the bitcode might have such a file. Bitcode holds the strings of its
// metadata as plain bytes.
bool remap_touches(const struct remap *remap, struct span bitcode);

// After a failure, `values` are of no use.
bool remap_apply(struct remap *remap, struct real_values *values);
