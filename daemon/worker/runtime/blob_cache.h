// Keeps the entries that a worker read last in memory. A module is a source of
// imports for dozens of backends.
#pragma once

#include "common/store/store.h"

// Returns an entry's payload, which the caller must unref, or NULL.
GBytes *blob_cache_get(struct store *store, enum entry_kind kind,
                       const struct digest *key);
