// What can be concluded from the record of a link.
#pragma once

#include "common/records/link_record.h"

// The time that something took.
struct share {
  const char *name;
  const char *module; // For a function, or a step of the critical path.
  uint64_t us;
};

struct shares {
  LIST(struct share) all;
};

// A job, with its row of the timeline.
struct bar {
  const struct job_record *job;
  uint32_t row;
};

struct analysis {
  // By CPU time, the costliest first.
  struct shares modules;
  struct shares functions;
  struct shares passes;
  struct shares stages;
  struct shares steps; // The linker's and the daemon's, in order.
  // The steps that would remain with any number of cores, in order.
  struct shares critical_path;
  uint64_t busy_us; // The times of the jobs on this machine, added up.
  uint32_t core_use_percent;
  // The most that the peaks of jobs that ran at once add up to.
  uint64_t peak_memory_bytes;
  LIST(struct bar) bars; // By their start. The rows of a farm's come last.
  uint32_t local_rows;
};

// Names the plan and demangles the functions of `link`, and analyses it.
struct analysis analysis_of(struct link_record *link, struct arena *arena);
