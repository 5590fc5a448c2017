// Says why a job ran, in the user's terms, by holding its link against the
// baseline.
#pragma once

#include "daemon/history/baseline.h"
#include "daemon/history/history.h"

struct inquiry {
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
void inquiry_init(struct inquiry *inquiry, struct arena *arena,
                  const struct link_request *request,
                  const struct baseline *before, const struct baseline *now);
void inquiry_fini(struct inquiry *inquiry);

bool inquiry_is_new_input(const struct inquiry *inquiry,
                          const struct digest *id);

// The module of this name in the baseline, or NULL.
const struct module_state *inquiry_earlier(const struct inquiry *inquiry,
                                           const char *name);

// Gives `record` at least one reason.
void inquiry_explain(const struct inquiry *inquiry, const struct job *job,
                     const struct job_result *result,
                     const struct module_state *state,
                     struct job_record *record);
