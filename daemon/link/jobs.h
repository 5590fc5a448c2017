// Runs a job for a link, and says which input is at fault when it fails.
#pragma once

#include "daemon/sched/sched.h"

struct link;

// Runs a job, again and again while it wants more from the client. Calls `done`
// on success, or as unavailable if what the plan stored for the job is gone;
// any other failure fails the link. `job` must live in the link's
// arena. `input` is the link's input that the job is for, or NO_INPUT.
void jobs_run(struct link *link, struct job *job, uint32_t input,
              struct cost cost, job_done_fn *done, void *context);
