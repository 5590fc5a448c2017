// One worker process, as the daemon sees it.
#pragma once

#include "common/records/job.h"
#include "daemon/loop/channel.h"
#include "daemon/sched/watchdog.h"

struct worker;

struct worker_events {
  void (*on_result)(struct worker *worker, const struct job_result *result);
  uint32_t (*on_borrow)(struct worker *worker, uint32_t wanted);
  // The process has ended, and the worker is freed after this call.
  void (*on_gone)(struct worker *worker);
};

// What a worker is started from.
struct worker_program {
  int fd; // Held open, so that an upgrade cannot change a daemon's workers.
  struct digest identity;
  int store_fd;
  bool confined; // As a shared server's workers are.
};

struct worker {
  uv_process_t process;
  struct channel *channel; // NULL once it has closed.
  const struct worker_events *events;
  void *owner;
  struct activity *activity;
  int printed_fd; // Its stdout and stderr.
  bool reaped;
  int exit_status;
  int exit_signal;
  struct watchdog watchdog;
  char *over_limit; // Why the watchdog has ended it, or NULL.

  // For the scheduler.
  struct task *task;
  struct digest llvm_state; // Unset until its first job.
  bool has_planned;         // It still holds the files of a plan.
  bool leaving;
};

int worker_program_open(struct worker_program *program, int store_fd,
                        struct error *err);

int worker_start(uv_loop_t *loop, const struct worker_program *program,
                 const struct worker_events *events, void *owner,
                 struct worker **out, struct error *err);
void worker_send(struct worker *worker, const struct job *job);

// Call it often while a job runs. It kills a worker that has too much memory.
void worker_watch(struct worker *worker, struct memory_limit limit);

// Both lead to on_gone. A dismissed worker ends by itself once it is idle.
void worker_dismiss(struct worker *worker);
void worker_kill(struct worker *worker);

// Says how a worker that is gone ended, with its last output. Free it.
char *worker_describe_end(const struct worker *worker);
