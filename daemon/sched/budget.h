// What this machine, and the affinity and control groups of a process, allow.
#pragma once

#include <stdint.h>
#include <sys/types.h>

struct budget {
  uint32_t cores;
  uint64_t memory_bytes;
};

struct budget budget_of_process(pid_t pid);

// Lowers `budget` to the limits of the groups that `membership` lists, in the
// form of /proc/self/cgroup, and of their parents under `mount`.
void budget_apply_groups(struct budget *budget, const char *membership,
                         const char *mount);
