// The stage that gets each object of a link's plan from the store, or else from
// a job. What a job has made is then read from the store like any hit.
#pragma once

#include "daemon/link/object_info.h"
#include "daemon/sched/sched.h"

struct link;

struct link_object {
  struct link *link;
  struct planned planned;
  struct digest key; // Where it is expected; files that it read change this.
  bool ready;
  uint32_t runs;
  const struct job *job; // If it has run.
  struct cost estimate;
  // Once it is ready:
  struct object_info info;
  struct job_result result; // Of the last job, or only a level.
  struct job_trace trace;
};

struct objects {
  LIST(struct link_object *) all; // In task order.
  size_t pending;                 // Those that are being looked up or made.
};

// Returns to the plan if an object that has no job is missing.
void objects_get(struct link *link);
