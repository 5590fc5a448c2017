// The daemon's care of the store: what running links need, which entries are
// known to be sound, and the size limit. Any thread may call these; all but the
// pins touch the disk.
#pragma once

#include "daemon/store/store.h"
#include "proto/messages.h"

struct keeper;

struct keeper *keeper_new(struct store *store, uint64_t limit_bytes);
void keeper_free(struct keeper *keeper);

// Entries of any kind with this key stay until each pin has had its unpin.
void keeper_pin(struct keeper *keeper, const struct digest *key);
void keeper_unpin(struct keeper *keeper, const struct digest *key);

// Sums up an entry in a few bytes, or gives NULL if it is of no use.
typedef GBytes *gist_fn(const struct entry *entry);

// Checks an object's entry and gives its gist, or NULL for a miss. Pin the key
// first. The file is read only if it has changed since it was last found sound.
GBytes *keeper_check(struct keeper *keeper, const struct digest *key,
                     gist_fn *gist_of);

// Only one of the following calls may run at a time.

// Accounts for what has been written, and evicts if that passes the limit.
void keeper_settle(struct keeper *keeper);

enum sweep_kind {
  SWEEP_PRUNE,  // Removes the least recently used, down to the limit.
  SWEEP_VERIFY, // Removes what is damaged.
  SWEEP_CLEAR,  // Removes everything.
};

struct sweep keeper_sweep(struct keeper *keeper, enum sweep_kind kind);

// Walks the store like a sweep, but only counts.
struct sweep keeper_measure(struct keeper *keeper);
