// The store's size, known without a walk however its writers have ended.
//
// The file `usage` holds the size that was last worked out, and its complement
// so that damage shows. Before a process writes into the store, it appends one
// byte for each block to the file `written`, which needs no lock.
#pragma once

#include "common/store/store.h"

#define USAGE_UNKNOWN UINT64_MAX

// Announces a write of this many bytes.
void usage_add(const struct store *store, uint64_t bytes);

uint64_t usage_saved(const struct store *store); // Or USAGE_UNKNOWN.
void usage_save(const struct store *store, uint64_t bytes);

// What has been announced since usage_clear_added.
uint64_t usage_added(const struct store *store);
void usage_clear_added(const struct store *store);
