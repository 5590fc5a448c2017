// Keeps the latest bundles in the cache.
#pragma once

#include "common/records/bundle.h"
#include "common/store/store.h"

// Adds the job's blobs to `bundle`, writes it into the cache and removes the
// oldest others. Returns its path, which lives in `arena`, or NULL on failure.
const char *bundle_write(struct store *store, struct bundle bundle,
                         struct arena *arena, struct error *err);
