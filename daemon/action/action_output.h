// The files of an action. Its directory looks like a store that has only the
// job's blobs, with the job and the worker beside them. It makes one file,
// which holds the job's result and the store entries that it made. Those of the
// module cache come home too, so the next edit finds them there.
#pragma once

#include "common/records/job.h"
#include "common/store/store.h"

#define ACTION_FLAG "--action"
#define ACTION_JOB "job" // A frame, as a daemon would send it.
#define ACTION_OUTPUT "output"

// Takes the entries from `store`. Returns NULL if the object is missing.
GBytes *action_output_pack(struct store *store, const struct job *job,
                           const struct job_result *result);

// Puts the entries into `store`. Returns -1 if the output is malformed or is
// for another job. If the store fails, the result says so.
int action_output_unpack(struct store *store, const struct job *job,
                         struct span data, struct arena *arena,
                         struct job_result *result, struct error *err);

// Puts only the module cache's entries into `store`, if the output is that of a
// job with the same shape.
void action_output_unpack_manifest(struct store *store, const struct job *job,
                                   struct span data);
