// The kinds of job. Each leaves its diagnostics and files in `run`.
#pragma once

#include "daemon/worker/runtime/run.h"

// Makes what is stored under the job's key: an object, or a scan's symbols.
typedef int job_fn(struct run *run, GBytes **payload, struct error *err);

job_fn backend_run;

// Leaves the jobs of a link in the result, and stores nothing under its key.
int plan_run(struct run *run, struct error *err);

// These two have LLVM alone do a whole link. The first leaves its objects in
// the result's plan, and the second fails unless they are the job's.
int stock_link_run(struct run *run, struct error *err);
int verify_run(struct run *run, struct error *err);

// Runs a job of any kind, stores what it made, and fills `run->result`.
void job_run(struct run *run);
