// Looks at a running job from outside: its memory, and whether it is stopped.
#pragma once

#include "common/records/activity.h"

#include <sys/types.h>

enum { WATCHDOG_INTERVAL_MS = 25 };

struct memory_limit {
  uint64_t bytes; // Of one worker.
  // A job is also held to a multiple of its inputs while it reads them. A
  // damaged count in bitcode makes LLVM fill as much memory as it says.
  bool bounds_reading;
};

struct watchdog {
  pid_t pid;
  uint64_t resident_bytes; // These two are from before the job.
  uint64_t read_bytes;
  bool has_compiled;
  int64_t stopped_us; // Since when the process is stopped, or 0.
};

// `read_bytes` is that part of the activity's which says nothing of this job.
void watchdog_start(struct watchdog *watchdog, pid_t pid, uint64_t read_bytes);

// Continues a worker that has been stopped for long. Returns why the job must
// end, or NULL. Free it.
char *watchdog_check(struct watchdog *watchdog, const struct activity *activity,
                     struct memory_limit limit);
