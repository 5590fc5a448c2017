// The stages that find out which objects a link needs.
#pragma once

#include "daemon/sched/sched.h"

struct link;

struct link_plan {
  struct job job;
  uint32_t runs;
  struct job_result result; // These two are of the last run.
  struct job_trace trace;
  // What the link cache had, until a run replaces it:
  bool is_known;
  struct plan objects;
  struct product product;
  struct want missing; // The inputs that the store lacks.
};

void plan_look_up(struct link *link);
void plan_fetch_inputs(struct link *link);
void plan_run(struct link *link);
bool plan_must_run(const struct link *link);

void plan_scan(struct link *link);
