// Says why a job ran, in the user's terms, by holding its link against the
// baseline.
#pragma once

#include "daemon/history/baseline.h"
#include "daemon/history/history.h"

struct comparison {
  struct arena *arena;
  const struct link_request *request;
  const struct baseline *before; // Its `link` is 0 if there was none.
  const struct baseline *now;
  GHashTable *earlier_inputs;
  GHashTable *earlier_modules; // By name.
  GHashTable *earlier_files;   // Their ids, by name.
  struct job_record common;    // Has the reasons that hold for every job.
  LIST(const char *) new_full_inputs; // Of full LTO; the caller sets them.
};

// Only the decisions and modules of `now` may still be unset.
void comparison_init(struct comparison *comparison, struct arena *arena,
                     const struct link_request *request,
                     const struct baseline *before, const struct baseline *now);
void comparison_fini(struct comparison *comparison);

bool comparison_is_new_input(const struct comparison *comparison,
                             const struct digest *id);

// The module of this name in the baseline, or NULL.
const struct module_state *
comparison_earlier(const struct comparison *comparison, const char *name);

// Gives `record` at least one reason.
void comparison_explain(const struct comparison *comparison,
                        const struct job *job, const struct job_result *result,
                        const struct module_state *state,
                        struct job_record *record);
