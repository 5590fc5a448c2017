// The module cache holds what canonical modules compile to, after import. A key
// covers the options, the target machine and the canonical form, which is all
// that the compilation can read. The real values are put into the result
// afterwards, whether it was found or made.
#pragma once

#include "daemon/worker/module_cache/canonical.h"
#include "daemon/worker/runtime/run.h"

// All that it takes to turn a stored module into a job's object.
struct module_entry {
  struct digest key;
  uint32_t hiding;
  struct real_values values;
};

extern const struct schema module_entry_schema;

enum module_cache_status {
  MODULE_DONE,
  MODULE_FAILED,       // `err` says why.
  MODULE_UNRESTORABLE, // The run is untouched. Try again with nothing hidden.
};

// What may be hidden from the compilation of this job.
unsigned module_cache_hiding(const struct job *job);

// Finds or compiles the module, fills `entry` and gives the real object. It
// takes the target machine of `importer`.
enum module_cache_status module_cache_build(struct run *run,
                                            struct bridge *importer,
                                            const struct canonical *canonical,
                                            struct module_entry *entry,
                                            GBytes **object, struct error *err);

// Gives the real object if the store has the entry, or else NULL.
GBytes *module_cache_find(struct run *run, const struct module_entry *entry);

// Whether what the run has made depends on nothing but its job.
bool module_cache_may_store(const struct run *run);
