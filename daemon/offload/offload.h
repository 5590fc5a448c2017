// Shares one link's jobs between a farm and the local scheduler.
//
// A job that the local module cache does not answer is looked up in the farm's
// action cache. Of the misses, small ones stay here, the farm takes the
// longest, and local cores the shortest. Cores that are then idle race the
// modules that were compiled before, and the jobs that the farm is late with.
// What is made here is offered to the action cache. If the farm fails, its jobs
// come home.
#pragma once

#include "common/records/counters.h"
#include "daemon/farm/farm_client.h"
#include "daemon/sched/sched.h"

struct offload;

// Called once at most, when the farm has first failed. It may close the
// offload.
typedef void offload_trouble_fn(void *owner, const char *reason);

// Borrows `settings` and `group` until it is closed. Adds to `*counts`.
struct offload *offload_open(struct farm_clients *clients,
                             const struct settings *settings,
                             struct group *group, struct farm_counts *counts,
                             offload_trouble_fn *on_trouble);

// Like sched_submit, for a job that makes an object. `job` must last until
// `done` is called.
void offload_submit(struct offload *offload, const struct job *job,
                    struct cost cost, job_done_fn *done, void *context);

// A job that waits for the farm, or runs there and not here.
struct farm_job {
  const struct job *job;
  uint64_t expected_us;
  int64_t started_us; // 0 until it is past the farm's queue.
};

struct farm_jobs {
  LIST(struct farm_job) all;
};

// The oldest first. Accepts NULL, which has none.
struct farm_jobs offload_jobs(const struct offload *offload,
                              struct arena *arena);

// Drops all jobs without calling them.
void offload_close(struct offload *offload);
