// The limits and priorities that a daemon inherits from the link that starts
// it, and that no process without privileges can shed.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// In both lists, more is better.
struct process_limits {
  uint64_t hard[7];  // Resource limits, which can make a job fail.
  uint64_t speed[6]; // Cores, memory and priorities.
};

// Returns false if the process cannot be examined.
bool process_limits_read(pid_t pid, struct process_limits *limits);

// Whether a daemon that `client` started would serve it better than `daemon`.
bool process_limits_hinder(const struct process_limits *daemon,
                           const struct process_limits *client);

// Raises this process's soft limits, for it and its workers.
void process_limits_raise(void);

// Whether a resource limit of this process may be why a worker has crashed.
bool process_limits_can_crash(void);
