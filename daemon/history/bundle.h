// A job that crashed or ran out of time, with all that it reads, in one file.
#pragma once

#include "daemon/job/job.h"
#include "daemon/store/store.h"

struct bundled_blob {
  struct digest id;
  struct span data;
};

struct bundle {
  const char *error; // As the link reported it.
  const char *version;
  struct digest worker;
  struct job job;
  LIST(struct bundled_blob) blobs;
};

extern const struct schema bundle_schema;

// Adds the job's blobs to `bundle`, writes it into the cache and removes the
// oldest others. Returns its path, which lives in `arena`, or NULL on failure.
const char *bundle_write(struct store *store, struct bundle bundle,
                         struct arena *arena, struct error *err);
