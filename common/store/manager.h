// The daemon's care of the store: what running links need, which entries are
// known to be sound, and the size limit. Any thread may call these; all but the
// pins touch the disk.
#pragma once

#include "common/store/store.h"
#include "common/wire/messages.h"

struct store_manager;

struct store_manager *store_manager_new(struct store *store,
                                        uint64_t limit_bytes);
void store_manager_free(struct store_manager *manager);

// Entries of any kind with this key stay until each pin has had its unpin.
void store_manager_pin(struct store_manager *manager, const struct digest *key);
void store_manager_unpin(struct store_manager *manager,
                         const struct digest *key);

// Sums up an entry in a few bytes, or gives NULL if it is of no use.
typedef GBytes *extract_fn(const struct entry *entry);

// Checks an object's entry and gives its extract, or NULL for a miss. Pin the
// key first. The file is read only if it has changed since it was last found
// sound.
GBytes *store_manager_check(struct store_manager *manager,
                            const struct digest *key, extract_fn *extract_of);

// Only one of the following calls may run at a time.

// Accounts for what has been written, and evicts if that passes the limit or
// has nearly filled the disk.
void store_manager_settle(struct store_manager *manager);

enum sweep_kind {
  SWEEP_PRUNE,  // Removes the least recently used, down to the limit.
  SWEEP_VERIFY, // Removes what is damaged.
  SWEEP_CLEAR,  // Removes everything.
};

struct sweep store_manager_sweep(struct store_manager *manager,
                                 enum sweep_kind kind);

// Walks the store like a sweep, but only counts.
struct sweep store_manager_measure(struct store_manager *manager);
