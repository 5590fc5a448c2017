// The function cache's storage: small values by digest, too many for a file
// each. Workers share them at once and take no locks, so a race can lose a
// value. That, like any damage, is a miss, and the next put heals it.
//
// Values are appended to numbered segment files, which may be removed at any
// time. The number decides the size of the index.
//
//   segment = slot* record*
//   slot    = tag[4] offset[4]           An offset of zero is a free slot.
//   record  = seal[16] size[4] payload
//
// The key picks a window of slots and gives the tag. The seal is XXH3-128 over
// the key and all that follows in the record. The top bit of the size says that
// the payload is a zstd frame. Numbers are little-endian.
#pragma once

#include "common/store/store.h"

G_BEGIN_DECLS

#define FRAGMENT_MAX_BYTES ((size_t)16 << 20)

// Use it from one thread at a time. Every call accepts NULL, which holds
// nothing and keeps nothing.
typedef struct fragments fragments_t;

// Borrows `store`. Touches no file until the first get or put.
struct fragments *fragments_new(struct store *store);
void fragments_free(struct fragments *fragments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fragments_t, fragments_free)

// Opens the segments again at the next get or put. Call it after a fork, whose
// two sides would share file positions.
void fragments_refresh(struct fragments *fragments);

// Returns NULL on a miss.
GBytes *fragments_get(struct fragments *fragments, const struct digest *key);

// A value that cannot be written, or is over FRAGMENT_MAX_BYTES, is dropped.
void fragments_put(struct fragments *fragments, const struct digest *key,
                   struct span value);

G_END_DECLS
