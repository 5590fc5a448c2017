// One scheduler for all links: a core budget, a memory budget, fair shares, the
// longest job first, and one run for identical jobs.
#pragma once

#include "common/settings/settings.h"
#include "daemon/sched/budget.h"
#include "daemon/sched/costs.h"
#include "daemon/sched/worker.h"

// How a job ran. Times are from g_get_monotonic_time.
struct job_trace {
  int64_t started_us;
  int64_t ended_us;
  uint32_t module; // The worker's activity when the job ended.
  bool crashed;
  bool shared; // Another link's request started it.
  bool remote; // A farm ran it, or had its result.
};

// Never called from within sched_submit. The arguments are borrowed.
typedef void job_done_fn(void *context, const struct job_result *result,
                         const struct job_trace *trace);

// The jobs of one link.
struct group {
  struct sched *sched;
  const char *peer; // Cores are shared among peers first, then their links.
  uint32_t limit;   // Of local jobs at once.
  uint32_t running; // Cores that are charged to this group.
  GSequence *queue; // Of tickets, the longest first.
  GQueue tickets;   // All of them, queued or not.
  void (*on_change)(void *owner); // `running` or the queue has changed.
  void *owner;
};

// A job that some links wait for.
struct task {
  struct digest identity;
  struct digest llvm_state; // Only a worker with this one can run it.
  struct cost cost;
  GQueue tickets;
  struct worker *worker; // While it runs.
  struct group *charged;
  uint32_t cores;
  bool alone; // It was killed once, probably for its memory.
  int64_t started_us;
};

// One link's wait for one task.
struct ticket {
  struct group *group;
  struct task *task;
  struct job job;
  GSequenceIter *queued;
  GList in_group;
  job_done_fn *done;
  void *context;
};

struct sched {
  uv_loop_t *loop;
  const struct worker_program *program;
  struct budget budget;
  struct budget used;
  struct memory_limit job_limit;
  GQueue groups;     // The one whose turn is next comes first.
  GQueue workers;    // The most recently used first.
  GHashTable *tasks; // By identity.
  uv_idle_t kick;    // Dispatches once the current callbacks are through.
  uv_timer_t watch;  // Runs while any job does.
  bool exclusive;    // A task that must be alone is running.
};

// Takes the budget and the limit of a job from `settings`, or else the machine.
void sched_init(struct sched *sched, uv_loop_t *loop,
                const struct worker_program *program,
                const struct settings *settings);
// Starts a worker ahead of need.
void sched_warm(struct sched *sched);
// Dismisses the workers. No group may be open.
void sched_close(struct sched *sched);
uint32_t sched_queued(const struct sched *sched);

// The caller sets `peer`, `limit`, `on_change` and `owner` first.
void group_open(struct group *group, struct sched *sched);
void group_set_limit(struct group *group, uint32_t limit);
// Drops the group's tickets without calling them, and stops the jobs that no
// other group waits for. Safe to call twice.
void group_close(struct group *group);

// Borrows all that `job` points to, for as long as the ticket lasts. A job
// whose key is set runs once for all who submit it.
struct ticket *sched_submit(struct group *group, const struct job *job,
                            struct cost cost, job_done_fn *done, void *context);

// Any of a task's tickets can say what it is.
const struct job *task_job(const struct task *task);

// Drops a ticket whose `done` has not been called, and stops its job unless
// another ticket waits for that.
void sched_cancel(struct ticket *ticket);
