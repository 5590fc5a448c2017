#include "daemon/sched/process_limits.h"

#include "common/base/proc.h"
#include "daemon/sched/budget.h"

#include <linux/ioprio.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

// LLVM recurses deeply on large functions.
enum { STACK_BYTES = 64 << 20 };

static const struct resource {
  int id;
  bool can_crash;
  rlim_t enough;
} resources[] = {
    {RLIMIT_AS, true, RLIM_INFINITY},  {RLIMIT_DATA, true, RLIM_INFINITY},
    {RLIMIT_CPU, true, RLIM_INFINITY}, {RLIMIT_FSIZE, true, RLIM_INFINITY},
    {RLIMIT_STACK, true, STACK_BYTES}, {RLIMIT_NOFILE, false, 1 << 16},
    {RLIMIT_NPROC, false, 1 << 16},
};
G_STATIC_ASSERT(G_N_ELEMENTS(resources) ==
                G_N_ELEMENTS((struct process_limits){0}.hard));

void process_limits_raise(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
    struct rlimit limit;
    if (getrlimit(resources[i].id, &limit) < 0)
      continue;
    limit.rlim_cur = resources[i].id == RLIMIT_STACK
                         ? MIN(limit.rlim_max, STACK_BYTES)
                         : limit.rlim_max;
    setrlimit(resources[i].id, &limit);
  }
}

bool process_limits_can_crash(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
    struct rlimit limit;
    if (resources[i].can_crash && getrlimit(resources[i].id, &limit) == 0 &&
        limit.rlim_max < resources[i].enough)
      return true;
  }
  return false;
}

// Each of these ranks stops at the default, as a child may not inherit more.

static uint64_t cpu_class_rank(pid_t pid) {
  switch (sched_getscheduler(pid) & ~SCHED_RESET_ON_FORK) {
  case SCHED_IDLE:
    return 0;
  case SCHED_BATCH:
    return 1;
  default:
    return 2;
  }
}

static uint64_t nice_rank(pid_t pid) {
  int nice = getpriority(PRIO_PROCESS, (id_t)pid);
  return (uint64_t)(PRIO_MAX - MAX(nice, 0));
}

static uint64_t io_rank(pid_t pid) {
  long priority = syscall(SYS_ioprio_get, IOPRIO_WHO_PROCESS, pid);
  long level = IOPRIO_PRIO_CLASS(priority) == IOPRIO_CLASS_BE
                   ? priority % IOPRIO_BE_NR
                   : IOPRIO_NORM;
  return IOPRIO_PRIO_CLASS(priority) == IOPRIO_CLASS_IDLE
             ? 0
             : (uint64_t)(IOPRIO_BE_NR - MAX(level, IOPRIO_NORM));
}

static uint64_t out_of_memory_rank(pid_t pid) {
  enum { FIRST_TO_BE_KILLED = 1000 };
  g_autofree char *text = proc_read(pid, "oom_score_adj");
  int64_t score = g_ascii_strtoll(text ?: "", NULL, 10);
  return (uint64_t)(FIRST_TO_BE_KILLED - MAX(score, 0));
}

bool process_limits_read(pid_t pid, struct process_limits *limits) {
  if (pid <= 0) // It is outside our namespace.
    return false;
  struct budget budget = budget_of_process(pid);
  *limits = (struct process_limits){
      .speed = {budget.cores, budget.memory_bytes, cpu_class_rank(pid),
                nice_rank(pid), io_rank(pid), out_of_memory_rank(pid)}};
  // These come last, to show that the process was there all along.
  for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
    struct rlimit limit;
    if (prlimit(pid, resources[i].id, NULL, &limit) < 0)
      return false;
    limits->hard[i] = MIN(limit.rlim_max, resources[i].enough);
  }
  return true;
}

static bool any_above(const uint64_t *a, const uint64_t *b, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (a[i] > b[i])
      return true;
  return false;
}

// Speed counts only if nothing is lost for it, so that two builds that each
// have an advantage do not take turns at replacing the daemon.
bool process_limits_hinder(const struct process_limits *daemon,
                           const struct process_limits *client) {
  size_t hard = G_N_ELEMENTS(daemon->hard);
  size_t speed = G_N_ELEMENTS(daemon->speed);
  return any_above(client->hard, daemon->hard, hard) ||
         (any_above(client->speed, daemon->speed, speed) &&
          !any_above(daemon->speed, client->speed, speed) &&
          !any_above(daemon->hard, client->hard, hard));
}
