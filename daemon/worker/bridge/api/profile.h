// The bridge's calls for profiles: reading one whole, and cutting out the part
// that one module can use.
#pragma once

#include "daemon/worker/bridge/api/bridge.h"

G_BEGIN_DECLS

struct profiled_function {
  const char *name; // A number, if the profile has only hashes.
  uint64_t guid;
  uint64_t samples;
};

struct profiled_functions {
  LIST(struct profiled_function) list;
};

enum sample_flag {
  SAMPLES_CONTEXT_SENSITIVE = 1 << 0,
  SAMPLES_PROBE_BASED = 1 << 1,
  SAMPLES_PREINLINED = 1 << 2,
  SAMPLES_FLOW_SENSITIVE = 1 << 3,
  SAMPLES_UNUSUAL = 1 << 4, // It has more that a slice cannot hold.
  // Extensible binary, of which LLVM reads only a module's own functions.
  SAMPLES_INDEXED = 1 << 5,
  SAMPLES_HASHED_NAMES = 1 << 6,
  SAMPLES_UNIQUE_SUFFIXES = 1 << 7, // Names are matched with their .__uniq.
  SAMPLES_PROMOTED_NAMES = 1 << 8,  // Some name has a .llvm. suffix.
  SAMPLES_PARTIAL = 1 << 9,

  // The loader changes LLVM's options when it meets one of these.
  SAMPLES_TUNE_LLVM =
      SAMPLES_CONTEXT_SENSITIVE | SAMPLES_PROBE_BASED | SAMPLES_PREINLINED,
  SAMPLES_INDIVISIBLE =
      SAMPLES_TUNE_LLVM | SAMPLES_FLOW_SENSITIVE | SAMPLES_UNUSUAL,
};

struct sample_traits {
  uint32_t flags;
  // All that the optimizer reads of the profile's summary.
  uint64_t hot_count;
  uint64_t cold_count;
  uint64_t working_set;
};

// Reads a sample profile of any format. Unless it is indexed or indivisible,
// `indexed` gets a copy that is. The error does not name the file.
int bridge_samples_read(struct span profile, struct arena *arena,
                        struct sample_traits *traits,
                        struct profiled_functions *functions, GBytes **indexed,
                        struct error *err);

// The same for a profile of instrumented runs.
int bridge_counts_read(struct span profile, struct arena *arena,
                       struct profiled_functions *functions, struct error *err);

// Puts the process in the state in which a reader of the profile leaves it.
void bridge_samples_adopt(const struct sample_traits *traits);

// Has the loader make its changes to LLVM's options now.
void bridge_samples_tune(const char *path);

// Calls `visit` with the GUID of each name by which a profile may know a
// function that `bitcode` defines.
void bridge_each_function(struct span bitcode,
                          void (*visit)(uint64_t guid, void *context),
                          void *context);
uint64_t bridge_name_guid(struct span name);

// An open indexed profile. It borrows its bytes.
struct bridge_slicer;

int bridge_slicer_new(struct span indexed, const struct sample_traits *traits,
                      struct bridge_slicer **out, struct error *err);

// Gives a small profile from which the loader makes the same of `module` as it
// would from the whole one. `module` gets the summary, and a declaration that
// the slice needs.
int bridge_slicer_cut(struct bridge_slicer *slicer, LLVMModuleRef module,
                      GBytes **slice, struct error *err);

G_END_DECLS
