// The files of a store, for those who measure, check or evict them.
#pragma once

#include "common/base/arena.h"
#include "common/store/store.h"

// There may be millions.
struct listed {
  const char *path; // Only if it is no entry.
  enum entry_kind kind;
  struct digest key;
  uint64_t bytes;
  int64_t used_us;
};

typedef void listed_fn(const struct listed *file, void *context);

// Calls `visit` for each file that may be evicted. Paths live in `arena`.
void listing_visit(const struct store *store, struct arena *arena,
                   listed_fn *visit, void *context);

// The same files, as an array.
GArray *listing_new(const struct store *store, struct arena *arena);
void listing_sort(GArray *files); // The least recently used first.
uint64_t listing_bytes(const GArray *files);

bool listed_remove(const struct store *store, const struct listed *file);

// Removes the staged files whose writers have died.
void listing_remove_abandoned(const struct store *store);
