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

// Checks an object's entry, and gives its meta, which the caller must unref.
// The file is read only if it has changed since it was last found sound.
bool keeper_check(struct keeper *keeper, const struct digest *key,
                  uint64_t *payload_size, GBytes **meta);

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
