#include "daemon/offload/offload.h"

#include "daemon/offload/placement.h"

enum {
  // A request is late after its expected time, half as much again, and this.
  EXECUTION_SLACK_US = 500 * 1000,
  LOOKUP_SLACK_US = 3 * G_USEC_PER_SEC,
  TICK_MS = 100,
};

static bool is_late(const struct placement *placement, int64_t now_us) {
  if (!placement->request || placement->local ||
      placement->verb == FARM_PUBLISH)
    return false;
  uint64_t allowed_us =
      placement->verb == FARM_LOOK_UP
          ? LOOKUP_SLACK_US
          : (placement->cost.time_us * 3 / 2) + EXECUTION_SLACK_US;
  return (uint64_t)(now_us - placement->asked_us) > allowed_us;
}

static bool has_idle_core(const struct offload *offload) {
  const struct group *group = offload->group;
  // One job more than the limit shows a jobserver's client that more would
  // help.
  return !offload->all_remote && offload->local <= group->limit &&
         offload->local < group->sched->budget.cores;
}

static struct placement *longest_of(GSequence *queue) {
  return g_sequence_get(g_sequence_get_begin_iter(queue));
}

static struct placement *shortest_of(GSequence *queue) {
  return g_sequence_get(g_sequence_iter_prev(g_sequence_get_end_iter(queue)));
}

static void send_to_farm(struct placement *placement) {
  placement_send(placement, FARM_EXECUTE);
  // The farm compiles all of an edited module. The function cache may have most
  // of it here, or else will have for the next edit.
  if (placement->cost.measured)
    placement_queue(placement, placement->offload->racing);
}

// Gives waiting jobs to whoever has room.
static void dispatch(struct offload *offload) {
  GSequence *waiting = offload->waiting;
  while (!g_sequence_is_empty(waiting) && has_idle_core(offload))
    placement_run_locally(shortest_of(waiting));
  while (!g_sequence_is_empty(waiting) &&
         offload->executing < offload->limit.size)
    send_to_farm(longest_of(waiting));
  while (!g_sequence_is_empty(offload->racing) && has_idle_core(offload))
    placement_run_locally(longest_of(offload->racing));
}

// Gives idle cores the jobs that the farm is late with. A busy farm is the
// least likely to have started on the last jobs.
static void race(struct offload *offload) {
  int64_t now_us = g_get_monotonic_time();
  for (GList *each = offload->placements.tail; each && has_idle_core(offload);
       each = each->prev) {
    struct placement *placement = each->data;
    if (is_late(placement, now_us)) {
      placement->overdue = true;
      placement_run_locally(placement);
    }
  }
}

static void on_change(struct offload *offload, bool core_freed) {
  if (offload_is_closed(offload))
    return;
  dispatch(offload);
  if (core_freed)
    race(offload);
}

// A hit of the module cache can be offered before the farm has shown any sign
// of life. That is worth no more patience than a look-up.
static struct placement *
find_stalled_publication(const struct offload *offload) {
  int64_t due_us = g_get_monotonic_time() - LOOKUP_SLACK_US;
  for (GList *each = offload->placements.head; each && !offload->heard;
       each = each->next) {
    struct placement *placement = each->data;
    if (placement->verb == FARM_PUBLISH && placement->asked_us < due_us)
      return placement;
  }
  return NULL;
}

static void on_tick(uv_timer_t *tick) {
  struct offload *offload = tick->data;
  for (struct placement *stalled;
       (stalled = find_stalled_publication(offload));)
    placement_complete(stalled, &stalled->result, &stalled->trace);
  if (offload_is_closed(offload))
    return;
  action_limit_adapt(&offload->limit, offload->executing,
                     count_other_runnable(offload->group->sched->used.cores));
  dispatch(offload);
  race(offload);
}

struct offload *offload_open(struct farm_clients *clients,
                             const struct settings *settings,
                             struct group *group, struct farm_counts *counts,
                             offload_trouble_fn *on_trouble) {
  bool all_remote = settings_has(settings, SETTING_JOBS) &&
                    !settings->of[SETTING_JOBS].number;
  struct offload *offload = g_new(struct offload, 1);
  *offload = (struct offload){
      .clients = clients,
      .settings = settings,
      .link_id = g_uuid_string_random(),
      .mode = (enum mode)settings->of[SETTING_REMOTE_MODE].number,
      .all_remote = all_remote,
      .group = group,
      .counts = counts,
      .on_trouble = on_trouble,
      .on_change = on_change,
      .limit =
          action_limit_new(settings, group->sched->budget.cores, all_remote),
      .waiting = g_sequence_new(NULL),
      .racing = g_sequence_new(NULL)};
  uv_timer_init(clients->loop, &offload->tick);
  offload->tick.data = offload;
  uv_timer_start(&offload->tick, on_tick, TICK_MS, TICK_MS);
  return offload;
}

void offload_submit(struct offload *offload, const struct job *job,
                    struct cost cost, job_done_fn *done, void *context) {
  if (offload->given_up) {
    sched_submit(offload->group, job, cost, done, context);
    return;
  }
  struct placement *placement = g_new(struct placement, 1);
  *placement =
      (struct placement){offload, {placement}, job, cost, done, context};
  placement_start(placement);
}

struct farm_jobs offload_jobs(const struct offload *offload,
                              struct arena *arena) {
  struct farm_jobs jobs = {0};
  for (GList *each = offload ? offload->placements.head : NULL; each;
       each = each->next) {
    const struct placement *placement = each->data;
    if (!placement->local && placement->verb != FARM_PUBLISH)
      list_push(arena, jobs.all,
                (struct farm_job){placement->job, placement->cost.time_us,
                                  placement->started_us});
  }
  return jobs;
}

static void on_closed(uv_handle_t *tick) {
  g_free(tick->data);
}

void offload_close(struct offload *offload) {
  while (offload->placements.length)
    placement_drop(offload->placements.head->data);
  g_free(offload->link_id);
  g_sequence_free(offload->waiting);
  g_sequence_free(offload->racing);
  g_clear_pointer(&offload->client, farm_client_release);
  uv_close((uv_handle_t *)&offload->tick, on_closed);
}
