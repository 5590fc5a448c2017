// What is known of a profile once it has been parsed. The store keeps that, so
// a profile is parsed once for all workers and links.
#pragma once

#include "daemon/worker/bridge/api/profile.h"
#include "daemon/worker/runtime/run.h"

enum profile_kind { PROFILE_SAMPLED, PROFILE_INSTRUMENTED };

struct catalog {
  struct sample_traits traits; // Of a sample profile.
  struct span functions;       // For catalog_functions.
};

// Gives the catalog of the job's profile of this kind, which lasts as long as
// the worker. The error names a malformed profile.
int catalog_get(struct run *run, enum profile_kind kind,
                const struct catalog **catalog, struct error *err);

// Gives the functions of the profile, hottest first.
int catalog_functions(const struct catalog *catalog, struct arena *arena,
                      struct profiled_functions *functions, struct error *err);

// Gives the job's sample profile, which must be divisible, in indexed form. The
// caller must unref it.
int catalog_indexed(struct run *run, GBytes **indexed, struct error *err);

// The path by which LLVM and the daemon know the job's profile of this kind.
const char *catalog_path(struct run *run, enum profile_kind kind);
