// The Module rung. A unit is a canonical module after import. Its key covers
// the options, the target machine and the canonical form, which is all that the
// compilation can read. The real values are put into
// the result afterwards, whether it was found or made.
#pragma once

#include "daemon/worker/run.h"
#include "daemon/worker/unit/canonical.h"

// All that it takes to turn a stored unit into a job's object.
struct unit {
  struct digest key;
  uint32_t hiding;
  struct real_values values;
};

extern const struct schema unit_schema;

enum unit_status {
  UNIT_DONE,
  UNIT_FAILED,       // `err` says why.
  UNIT_UNRESTORABLE, // The run is untouched. Try again with nothing hidden.
};

// What may be hidden from the compilation of this job.
unsigned unit_hiding(const struct job *job);

// Finds or compiles the unit, fills `unit` and gives the real object. It takes
// the target machine of `importer`.
enum unit_status unit_build(struct run *run, struct bridge *importer, const struct canonical *canonical,
                            struct unit *unit, GBytes **object,
                            struct error *err);

// Gives the real object if the store has the unit, or else NULL.
GBytes *unit_find(struct run *run, const struct unit *unit);

// Whether what the run has made depends on nothing but its job.
bool unit_may_store(const struct run *run);
