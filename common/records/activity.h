// What a worker is doing, in memory that it shares with the daemon. It outlives
// a crash. The daemon trusts none of it.
#pragma once

#include "common/base/record.h"

G_BEGIN_DECLS

enum stage {
  STAGE_READ,
  STAGE_THIN_LINK,
  STAGE_IMPORT,
  STAGE_OPTIMIZE,
  STAGE_CODEGEN,
  STAGE_STORE,
  STAGE_COUNT,
};

extern const char *const stage_names[STAGE_COUNT];

// One process at work on a job.
struct lane {
  enum stage stage;
  // When it turned to this function or stage, by g_get_monotonic_time's clock.
  int64_t since_us;
  char pass[96];
  char function[4096];
};

struct activity {
  uint32_t module;       // The job's module that is being read, or NO_INPUT.
  uint32_t forks;        // How many the worker has forked to generate code.
  uint64_t read_bytes;   // From the store, by all jobs of this worker.
  struct lane lanes[16]; // The worker's, then those of its first forks.
};

// Time spent in one place. The pass, or the function, may be empty.
struct sample {
  const char *stage;
  const char *pass;
  const char *function;
  uint64_t us;
};

struct samples {
  LIST(struct sample) all;
};

extern const struct schema sample_schema, samples_schema;

// Where a process is, and for how long it has been there.
struct sample lane_look(const struct lane *lane, struct arena *arena);

// The same for the job's process that has been at one function for longest.
struct sample activity_look(const struct activity *activity,
                            struct arena *arena);

// "optimization, pass GVNPass, function `main`", as far as that is known.
const char *sample_describe(struct arena *arena, const struct sample *place);

G_END_DECLS
