#include "daemon/link/monitor.h"

#include "common/base/display.h"
#include "common/base/proc.h"
#include "daemon/link/crash_bundle.h"
#include "daemon/link/link.h"
#include "daemon/link/progress.h"
#include "daemon/link/reply.h"

enum {
  SHOWN_OF_QUEUE = 5,
  // A job is slow at this multiple of its estimate.
  SLOW_FACTOR = 2,
  // It is reported again each time that it has taken this many times as long.
  REPEAT_FACTOR = 4,
};

static const char *module_of(const struct link *link, const struct job *job) {
  if (job->kind == JOB_BACKEND || job->kind == JOB_CODEGEN)
    return job->modules.at[0].name;
  return link->is_scan ? link->request.inputs.at[0].name : "the whole program";
}

static struct job_view view_job(const struct link *link,
                                const struct task *task) {
  uint64_t expected_us = task->cost.time_us;
  return (struct job_view){
      .output = link->request.output,
      .module = module_of(link, task_job(task)),
      .expected_us = expected_us == UINT64_MAX ? 0 : expected_us,
      .elapsed_us = task->worker
                        ? (uint64_t)(g_get_monotonic_time() - task->started_us)
                        : 0};
}

static struct job_view view_remote(const struct link *link,
                                   const struct farm_job *job) {
  return (struct job_view){
      .output = link->request.output,
      .module = module_of(link, job->job),
      .expected_us = job->expected_us,
      .elapsed_us = job->started_us
                        ? (uint64_t)(g_get_monotonic_time() - job->started_us)
                        : 0,
      .remote = true};
}

static struct job_view view_running(const struct task *task,
                                    struct arena *arena) {
  const struct ticket *first = task->tickets.head->data;
  struct job_view view = view_job(first->group->owner, task);
  struct sample place = activity_look(task->worker->activity, arena);
  view.pid = (uint32_t)task->worker->process.pid;
  view.memory_bytes = proc_resident_bytes(task->worker->process.pid);
  view.stage = place.stage;
  view.pass = place.pass;
  view.function = display_symbol(arena, place.function);
  view.function_us = place.us;
  return view;
}

static void view_link(const struct link *link, struct arena *arena,
                      struct overview *overview) {
  struct progress progress = link_progress(link);
  list_push(
      arena, overview->links,
      (struct link_view){link->request.output, link->request.directory,
                         (uint64_t)(g_get_monotonic_time() - link->started_us),
                         progress.remaining_ms * 1000, progress.done,
                         progress.total, progress.running,
                         (uint32_t)g_sequence_get_length(link->group.queue)});
  GSequenceIter *next = g_sequence_get_begin_iter(link->group.queue);
  for (int i = 0; i < SHOWN_OF_QUEUE && !g_sequence_iter_is_end(next); i++) {
    const struct ticket *ticket = g_sequence_get(next);
    list_push(arena, overview->queue, view_job(link, ticket->task));
    next = g_sequence_iter_next(next);
  }
}

// Adds to the link that the overview has last.
static void view_farm(const struct link *link, struct arena *arena,
                      struct overview *overview) {
  struct link_view *view = &overview->links.at[overview->links.count - 1];
  struct farm_jobs jobs = offload_jobs(link->offload, arena);
  FOR_EACH (job, jobs.all) {
    if (job->started_us) {
      view->running++;
      list_push(arena, overview->jobs, view_remote(link, job));
    } else if (view->queued++ < SHOWN_OF_QUEUE) {
      list_push(arena, overview->queue, view_remote(link, job));
    }
  }
}

void monitor_overview(const struct services *services, struct arena *arena,
                      struct overview *overview) {
  for (GList *each = services->links.head; each; each = each->next) {
    view_link(each->data, arena, overview);
    view_farm(each->data, arena, overview);
  }
  for (GList *each = services->sched.workers.head; each; each = each->next) {
    const struct worker *worker = each->data;
    if (worker->task)
      list_push(arena, overview->jobs, view_running(worker->task, arena));
  }
}

struct monitor {
  uv_timer_t timer;
  struct link *link;
  int64_t looked_us;
};

static uint64_t setting_us(const struct link *link, enum setting setting) {
  return MIN(link->settings.of[setting].number, UINT32_MAX) * 1000;
}

static bool waits_for(const struct link *link, const struct task *task) {
  for (GList *each = task->tickets.head; each; each = each->next)
    if (((const struct ticket *)each->data)->group == &link->group)
      return true;
  return false;
}

// Whether a time to report has come in the last `interval_us`.
static bool is_due(uint64_t elapsed_us, uint64_t interval_us,
                   uint64_t first_us) {
  uint64_t due_us = first_us;
  while (due_us <= elapsed_us / REPEAT_FACTOR)
    due_us *= REPEAT_FACTOR;
  return due_us <= elapsed_us && elapsed_us - due_us < interval_us;
}

// `place` says where the job is, and has been for `place_us`.
struct observation {
  const struct job *job;
  struct job_view view;
  const char *place;
  uint64_t place_us;
};

static void check(struct link *link, const struct observation *seen,
                  uint64_t interval_us, struct arena *arena) {
  const struct job_view *view = &seen->view;
  uint64_t limit_us = setting_us(link, SETTING_TIME_LIMIT);
  uint64_t slow_us = setting_us(link, SETTING_SLOW_AFTER);
  g_autofree char *module = display_printable(view->module);
  if (limit_us && view->elapsed_us >= limit_us) {
    link_fail_with_bundle(
        link, seen->job,
        arena_printf(arena, "%s: over the time limit of %s, %s", module,
                     display_time(limit_us).text, seen->place));
    return;
  }
  // A plan has no estimate, and full LTO may take long with good reason. So it
  // is judged by the time that it has spent in one place.
  if (!slow_us ||
      !is_due(view->expected_us ? view->elapsed_us : seen->place_us,
              interval_us, MAX(slow_us, SLOW_FACTOR * view->expected_us)))
    return;
  link_send(
      link, MESSAGE_DIAGNOSTIC, &diagnostic_schema,
      &(struct diagnostic){
          SEVERITY_NOTICE,
          arena_printf(arena, "%s is slow: after %s it is %s", module,
                       display_time(view->elapsed_us).text, seen->place)});
}

static struct observation observe_task(const struct link *link,
                                       const struct task *task,
                                       struct arena *arena) {
  struct sample place = activity_look(task->worker->activity, arena);
  return (struct observation){
      task_job(task), view_job(link, task),
      arena_printf(arena, "in %s", sample_describe(arena, &place)), place.us};
}

static void on_timer(uv_timer_t *timer) {
  g_autoptr(arena_t) arena = arena_new();
  struct monitor *monitor = timer->data;
  struct link *link = monitor->link;
  int64_t now_us = g_get_monotonic_time();
  LIST(struct observation) observations = {0};
  for (GList *each = link->services->sched.workers.head; each;
       each = each->next) {
    const struct task *task = ((const struct worker *)each->data)->task;
    if (task && waits_for(link, task))
      list_push(arena, observations, observe_task(link, task, arena));
  }
  struct farm_jobs remote = offload_jobs(link->offload, arena);
  FOR_EACH (job, remote.all)
    if (job->started_us)
      list_push(arena, observations,
                (struct observation){job->job, view_remote(link, job),
                                     "on the farm"});
  FOR_EACH (seen, observations)
    if (!link->finished)
      check(link, seen, (uint64_t)(now_us - monitor->looked_us), arena);
  monitor->looked_us = now_us;
}

struct monitor *monitor_start(struct link *link) {
  static const enum setting times[] = {SETTING_TIME_LIMIT, SETTING_SLOW_AFTER};
  enum { LOOKS_PER_TIME = 8, SHORTEST_MS = 5, LONGEST_MS = 1000 };
  uint64_t period_ms = LONGEST_MS;
  for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
    uint64_t time_ms = link->settings.of[times[i]].number;
    if (time_ms)
      period_ms = CLAMP(time_ms / LOOKS_PER_TIME, SHORTEST_MS, period_ms);
  }
  struct monitor *monitor = g_new(struct monitor, 1);
  *monitor = (struct monitor){{.data = monitor}, link, g_get_monotonic_time()};
  uv_timer_init(link->services->loop, &monitor->timer);
  uv_timer_start(&monitor->timer, on_timer, period_ms, period_ms);
  return monitor;
}

static void on_closed(uv_handle_t *timer) {
  g_free(timer->data);
}

void monitor_stop(struct monitor *monitor) {
  uv_close((uv_handle_t *)&monitor->timer, on_closed);
}
