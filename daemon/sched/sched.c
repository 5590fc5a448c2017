#include "daemon/sched/sched.h"

#include "daemon/sched/process_limits.h"

#include <unistd.h>

static void on_kick(uv_idle_t *kick);

static void kick(struct sched *sched) {
  if (!uv_is_closing((uv_handle_t *)&sched->kick))
    uv_idle_start(&sched->kick, on_kick);
}

static int longest_first(const void *a, const void *b, void *context) {
  (void)context;
  uint64_t left = ((const struct ticket *)a)->task->cost.time_us;
  uint64_t right = ((const struct ticket *)b)->task->cost.time_us;
  return (left < right) - (left > right);
}

static void enqueue(struct ticket *ticket) {
  ticket->queued = g_sequence_insert_sorted(ticket->group->queue, ticket,
                                            longest_first, NULL);
}

static void dequeue(struct ticket *ticket) {
  g_clear_pointer(&ticket->queued, g_sequence_remove);
}

static void ticket_free(struct ticket *ticket) {
  dequeue(ticket);
  g_queue_unlink(&ticket->group->tickets, &ticket->in_group);
  g_queue_remove(&ticket->task->tickets, ticket);
  g_free(ticket);
}

static void charge(struct sched *sched, struct task *task, uint32_t cores) {
  task->cores += cores;
  sched->used.cores += cores;
  if (task->charged)
    task->charged->running += cores;
}

// Takes a task off its worker, and gives back what it held.
static void release(struct sched *sched, struct task *task) {
  if (!task->worker)
    return;
  sched->used.cores -= task->cores;
  sched->used.memory_bytes -= task->cost.memory_bytes;
  sched->exclusive = false;
  if (task->charged)
    task->charged->running -= task->cores;
  task->worker->task = NULL;
  task->worker = NULL;
  task->charged = NULL;
  task->cores = 0;
  kick(sched);
}

const struct job *task_job(const struct task *task) {
  return &((const struct ticket *)task->tickets.head->data)->job;
}

static void finish(struct sched *sched, struct task *task,
                   const struct job_result *result, bool crashed) {
  struct job_trace trace = {
      task->started_us, g_get_monotonic_time(),
      task->worker ? task->worker->activity->module : NO_INPUT, crashed};
  release(sched, task);
  g_hash_table_steal(sched->tasks, task);
  // A callback may close groups, which takes their tickets off this list.
  for (struct ticket *ticket; (ticket = g_queue_peek_head(&task->tickets));) {
    struct ticket taken = *ticket;
    ticket_free(ticket);
    taken.done(taken.context, result, &trace);
    trace.shared = true;
  }
  g_free(task);
}

static void on_result(struct worker *worker, const struct job_result *result) {
  struct sched *sched = worker->owner;
  if (worker->task)
    finish(sched, worker->task, result, false);
  // An idle worker keeps much of its heap, for which the budget has no room.
  if (result->worker_exits ||
      result->peak_bytes > sched->budget.memory_bytes / sched->budget.cores)
    worker_dismiss(worker);
}

// Whether something outside ended the worker, such as the kernel when memory is
// short. That says nothing against the job.
static bool was_killed(const struct worker *worker) {
  return !worker->over_limit &&
         (worker->exit_signal == SIGKILL || worker->exit_signal == SIGTERM);
}

static void on_gone(struct worker *worker) {
  struct sched *sched = worker->owner;
  struct task *task = worker->task;
  g_queue_remove(&sched->workers, worker);
  if (!task)
    return;
  if (was_killed(worker) && !task->alone) {
    release(sched, task);
    task->alone = true;
    for (GList *each = task->tickets.head; each; each = each->next)
      enqueue(each->data);
    return;
  }
  g_autofree char *reason = worker_describe_end(worker);
  if (worker->over_limit || !process_limits_can_crash()) {
    finish(sched, task,
           &(struct job_result){.outcome = OUTCOME_FAILED, .reason = reason},
           true);
    return;
  }
  // The linker's own LTO may still fit.
  g_autofree char *excuse =
      g_strconcat("under the daemon's ulimit, ", reason, NULL);
  finish(sched, task,
         &(struct job_result){.outcome = OUTCOME_UNAVAILABLE, .reason = excuse},
         false);
}

static uint32_t on_borrow(struct worker *worker, uint32_t wanted) {
  struct sched *sched = worker->owner;
  struct task *task = worker->task;
  if (!task || !task->charged || task->alone || sched_queued(sched))
    return 0;
  const struct group *group = task->charged;
  uint32_t granted = MIN(wanted, sched->budget.cores - sched->used.cores);
  granted = MIN(granted, group->limit - MIN(group->running, group->limit));
  charge(sched, task, granted);
  return granted;
}

static struct worker *start_worker(struct sched *sched, struct error *err) {
  static const struct worker_events events = {on_result, on_borrow, on_gone};
  struct worker *worker = NULL;
  if (worker_start(sched->loop, sched->program, &events, sched, &worker, err) ==
      0)
    g_queue_push_tail(&sched->workers, worker);
  return worker;
}

static bool is_idle(const struct worker *worker) {
  return !worker->task && !worker->leaving;
}

static bool suits(const struct worker *worker, const struct task *task) {
  return !digest_is_set(&worker->llvm_state) ||
         digest_equal(&worker->llvm_state, &task->llvm_state);
}

// Finds an idle worker for the task, or starts one in place of another.
static struct worker *find_worker(struct sched *sched, const struct task *task,
                                  struct error *err) {
  struct worker *best = NULL;
  struct worker *spare = NULL;
  uint32_t staying = 0;
  for (GList *each = sched->workers.head; each; each = each->next) {
    struct worker *worker = each->data;
    staying += !worker->leaving;
    if (!is_idle(worker))
      continue;
    if (task->alone)
      worker_dismiss(worker); // Its memory may be what is lacking.
    else if (!suits(worker, task))
      spare = worker;
    else if (!best || (task_job(task)->kind == JOB_PLAN &&
                       worker->has_planned && !best->has_planned))
      best = worker;
  }
  if (!best && spare && staying >= sched->budget.cores)
    worker_dismiss(spare);
  return best ? best : start_worker(sched, err);
}

static void on_watch(uv_timer_t *timer) {
  struct sched *sched = timer->data;
  if (!sched->used.cores)
    uv_timer_stop(timer);
  for (GList *each = sched->workers.head; each; each = each->next) {
    struct worker *worker = each->data;
    if (worker->task)
      worker_watch(worker, sched->job_limit);
  }
}

static void start(struct sched *sched, const struct ticket *ticket) {
  struct task *task = ticket->task;
  struct error err;
  task->started_us = g_get_monotonic_time();
  struct worker *worker = find_worker(sched, task, &err);
  if (!worker) {
    finish(sched, task,
           &(struct job_result){.outcome = OUTCOME_UNAVAILABLE,
                                .reason = err.text},
           false);
    return;
  }
  g_queue_remove(&sched->workers, worker);
  g_queue_push_head(&sched->workers, worker);
  worker->task = task;
  worker->llvm_state = task->llvm_state;
  worker->has_planned |= task_job(task)->kind == JOB_PLAN;
  task->worker = worker;
  task->charged = ticket->group;
  charge(sched, task, 1);
  sched->used.memory_bytes += task->cost.memory_bytes;
  sched->exclusive = task->alone;
  for (GList *each = task->tickets.head; each; each = each->next)
    dequeue(each->data);
  worker_send(worker, &ticket->job);
  if (!uv_is_active((uv_handle_t *)&sched->watch))
    uv_timer_start(&sched->watch, on_watch, WATCHDOG_INTERVAL_MS,
                   WATCHDOG_INTERVAL_MS);
}

static uint32_t running_for_peer(const struct sched *sched, const char *peer) {
  uint32_t running = 0;
  for (GList *each = sched->groups.head; each; each = each->next) {
    const struct group *group = each->data;
    if (group->running && strcmp(group->peer, peer) == 0)
      running += group->running;
  }
  return running;
}

// The longest job of the link that has the smallest share.
static struct ticket *next_ticket(const struct sched *sched) {
  const struct group *best = NULL;
  uint64_t best_share = UINT64_MAX;
  for (GList *each = sched->groups.head; each; each = each->next) {
    const struct group *group = each->data;
    if (g_sequence_is_empty(group->queue) || group->running >= group->limit)
      continue;
    uint64_t share =
        ((uint64_t)running_for_peer(sched, group->peer) << 32) | group->running;
    if (share < best_share) {
      best = group;
      best_share = share;
    }
  }
  return best ? g_sequence_get(g_sequence_get_begin_iter(best->queue)) : NULL;
}

// A job that is larger than the whole budget still runs, but alone.
static bool fits(const struct sched *sched, const struct task *task) {
  return !sched->used.cores ||
         (!sched->exclusive && !task->alone &&
          sched->used.cores < sched->budget.cores &&
          sched->used.memory_bytes + task->cost.memory_bytes <=
              sched->budget.memory_bytes);
}

static void on_kick(uv_idle_t *kick) {
  struct sched *sched = kick->data;
  uv_idle_stop(kick);
  for (struct ticket *ticket;
       (ticket = next_ticket(sched)) && fits(sched, ticket->task);) {
    // Links with equal shares take turns.
    g_queue_remove(&sched->groups, ticket->group);
    g_queue_push_tail(&sched->groups, ticket->group);
    start(sched, ticket);
  }
  for (GList *each = sched->groups.head; each; each = each->next) {
    const struct group *group = each->data;
    group->on_change(group->owner);
  }
}

static struct digest identity_of(const struct job *job) {
  static uint64_t unkeyed;
  struct hasher hasher;
  hasher_init(&hasher, "task");
  hasher_add_digest(&hasher, &job->key);
  hasher_add_number(&hasher, digest_is_set(&job->key) ? 0 : ++unkeyed);
  hasher_add_number(&hasher, job->options.has_short_pointers);
  hasher_add_number(&hasher, job->verify);
  hasher_add_number(&hasher, job->describe_all);
  hasher_add_number(&hasher, job->reuse_only);
  FOR_EACH (file, job->files)
    record_hash(&file_schema, file, &hasher);
  return hasher_finish(&hasher);
}

struct ticket *sched_submit(struct group *group, const struct job *job,
                            struct cost cost, job_done_fn *done,
                            void *context) {
  struct sched *sched = group->sched;
  struct digest identity = identity_of(job);
  struct task *task = g_hash_table_lookup(sched->tasks, &identity);
  if (!task) {
    task = g_new(struct task, 1);
    *task = (struct task){.identity = identity,
                          .llvm_state = job_llvm_state(&job->options),
                          .cost = cost};
    g_hash_table_add(sched->tasks, task);
  }
  struct ticket *ticket = g_new(struct ticket, 1);
  *ticket = (struct ticket){group, task, *job, NULL, {ticket}, done, context};
  g_queue_push_tail_link(&group->tickets, &ticket->in_group);
  g_queue_push_tail(&task->tickets, ticket);
  if (!task->worker)
    enqueue(ticket);
  kick(sched);
  return ticket;
}

void sched_cancel(struct ticket *ticket) {
  struct group *group = ticket->group;
  struct sched *sched = group->sched;
  struct task *task = ticket->task;
  ticket_free(ticket);
  if (task->charged == group) {
    group->running -= task->cores;
    task->charged = NULL;
  }
  // A task that is not in the table is handing out its result.
  if (task->tickets.length || g_hash_table_lookup(sched->tasks, task) != task)
    return;
  if (task->worker)
    worker_kill(task->worker);
  release(sched, task);
  g_hash_table_steal(sched->tasks, task);
  g_free(task);
}

void group_open(struct group *group, struct sched *sched) {
  group->sched = sched;
  group->queue = g_sequence_new(NULL);
  g_queue_push_tail(&sched->groups, group);
}

void group_set_limit(struct group *group, uint32_t limit) {
  group->limit = limit;
  if (group->queue)
    kick(group->sched);
}

void group_close(struct group *group) {
  struct sched *sched = group->sched;
  if (!group->queue)
    return;
  while (group->tickets.length)
    sched_cancel(g_queue_peek_head(&group->tickets));
  g_queue_remove(&sched->groups, group);
  g_clear_pointer(&group->queue, g_sequence_free);
}

static void set_limits(struct sched *sched, const struct settings *settings) {
  struct budget machine = budget_of_process(getpid());
  uint64_t all = machine.memory_bytes;
  uint64_t job_bytes = settings->of[SETTING_JOB_MEMORY].number;
  // The rest is for the linkers, and for whatever else runs.
  sched->budget = (struct budget){
      (uint32_t)settings->of[SETTING_CORES].number ?: machine.cores,
      settings->of[SETTING_MEMORY].number ?: all - (all / 4)};
  sched->job_limit = (struct memory_limit){
      job_bytes ?: MAX(all - (all / 16), sched->budget.memory_bytes),
      !job_bytes};
}

void sched_init(struct sched *sched, uv_loop_t *loop,
                const struct worker_program *program,
                const struct settings *settings) {
  *sched = (struct sched){.loop = loop,
                          .program = program,
                          .tasks = g_hash_table_new(digest_hash, digest_equal)};
  set_limits(sched, settings);
  uv_idle_init(loop, &sched->kick);
  uv_timer_init(loop, &sched->watch);
  sched->kick.data = sched->watch.data = sched;
}

void sched_warm(struct sched *sched) {
  struct error ignored; // The first job meets the same failure, and reports it.
  start_worker(sched, &ignored);
}

uint32_t sched_queued(const struct sched *sched) {
  uint32_t queued = 0;
  for (GList *each = sched->groups.head; each; each = each->next)
    queued +=
        (uint32_t)g_sequence_get_length(((struct group *)each->data)->queue);
  return queued;
}

void sched_close(struct sched *sched) {
  for (GList *each = sched->workers.head; each; each = each->next)
    worker_dismiss(each->data);
  uv_close((uv_handle_t *)&sched->kick, NULL);
  uv_close((uv_handle_t *)&sched->watch, NULL);
  g_clear_pointer(&sched->tasks, g_hash_table_unref);
}
