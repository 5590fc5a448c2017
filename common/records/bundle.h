// A job that crashed or ran out of time, with all that it reads, in one file.
#pragma once

#include "common/records/job.h"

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
