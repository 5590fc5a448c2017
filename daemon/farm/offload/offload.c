#include "daemon/farm/offload/offload.h"

#include "daemon/farm/offload/shipment.h"

enum {
  // A request is late after its expected time, half as much again, and this.
  EXECUTION_SLACK_US = 500 * 1000,
  LOOKUP_SLACK_US = 3 * G_USEC_PER_SEC,
  TICK_MS = 100,
  FAILURE_LIMIT = 8, // Of single jobs, before the link gives the farm up.
};

bool offload_is_closed(const struct offload *offload) {
  return uv_is_closing((const uv_handle_t *)&offload->tick);
}

void offload_report(struct offload *offload, const char *reason) {
  offload_trouble_fn *on_trouble = offload->on_trouble;
  offload->on_trouble = NULL;
  if (on_trouble)
    on_trouble(offload->group->owner, reason);
}

static void give_up(struct offload *offload) {
  offload->given_up = true;
  for (GList *each = offload->shipments.head; each; each = each->next) {
    struct shipment *shipment = each->data;
    if (shipment->verb != FARM_PUBLISH) // Those end by themselves.
      shipment_recall(shipment);
  }
}

void offload_count_failure(struct offload *offload,
                           const struct farm_reply *reply) {
  offload->counts->failures++;
  if (reply->answer == FARM_DOWN || ++offload->failures == FAILURE_LIMIT)
    give_up(offload);
  offload_report(offload, reply->reason);
}

static bool is_late(const struct shipment *shipment, int64_t now_us) {
  if (!shipment->request || shipment->local || shipment->verb == FARM_PUBLISH)
    return false;
  uint64_t allowed_us =
      shipment->verb == FARM_LOOK_UP
          ? LOOKUP_SLACK_US
          : (shipment->cost.time_us * 3 / 2) + EXECUTION_SLACK_US;
  return (uint64_t)(now_us - shipment->asked_us) > allowed_us;
}

static bool has_idle_core(const struct offload *offload) {
  const struct group *group = offload->group;
  // One job more than the limit shows a jobserver's client that more would
  // help.
  return !offload->all_remote && offload->local <= group->limit &&
         offload->local < group->sched->budget.cores;
}

static struct shipment *longest_of(GSequence *queue) {
  return g_sequence_get(g_sequence_get_begin_iter(queue));
}

static struct shipment *shortest_of(GSequence *queue) {
  return g_sequence_get(g_sequence_iter_prev(g_sequence_get_end_iter(queue)));
}

static void send_to_farm(struct shipment *shipment) {
  shipment_ask(shipment, FARM_EXECUTE);
  // The farm compiles all of an edited module. The Function rung may have most
  // of it here, or else will have for the next edit.
  if (shipment->cost.measured)
    shipment_queue(shipment, shipment->offload->rivals);
}

void offload_deal(struct offload *offload) {
  if (offload_is_closed(offload))
    return;
  GSequence *waiting = offload->waiting;
  while (!g_sequence_is_empty(waiting) && has_idle_core(offload))
    shipment_run_locally(shortest_of(waiting));
  while (!g_sequence_is_empty(waiting) &&
         offload->executing < offload->window.size)
    send_to_farm(longest_of(waiting));
  while (!g_sequence_is_empty(offload->rivals) && has_idle_core(offload))
    shipment_run_locally(longest_of(offload->rivals));
}

// A busy farm is the least likely to have started on the last jobs.
void offload_race(struct offload *offload) {
  int64_t now_us = g_get_monotonic_time();
  for (GList *each = offload->shipments.tail; each && has_idle_core(offload);
       each = each->prev) {
    struct shipment *shipment = each->data;
    if (is_late(shipment, now_us)) {
      shipment->overdue = true;
      shipment_run_locally(shipment);
    }
  }
}

// A hit of the Module rung can be offered before the farm has shown any sign of
// life. That is worth no more patience than a look-up.
static struct shipment *find_vain_offer(const struct offload *offload) {
  int64_t due_us = g_get_monotonic_time() - LOOKUP_SLACK_US;
  for (GList *each = offload->shipments.head; each && !offload->heard;
       each = each->next) {
    struct shipment *shipment = each->data;
    if (shipment->verb == FARM_PUBLISH && shipment->asked_us < due_us)
      return shipment;
  }
  return NULL;
}

static void on_tick(uv_timer_t *tick) {
  struct offload *offload = tick->data;
  for (struct shipment *vain; (vain = find_vain_offer(offload));)
    shipment_complete(vain, &vain->result, &vain->trace);
  if (offload_is_closed(offload))
    return;
  window_adapt(&offload->window, offload->executing,
               window_strangers(offload->group->sched->used.cores));
  offload_deal(offload);
  offload_race(offload);
}

struct agent *offload_agent(struct offload *offload) {
  if (!offload->agent) {
    offload->agent = agent_acquire(offload->agents, offload->settings);
    uv_timer_start(&offload->tick, on_tick, TICK_MS, TICK_MS);
  }
  return offload->agent;
}

struct offload *offload_open(struct agents *agents,
                             const struct settings *settings,
                             struct group *group, struct farm_counts *counts,
                             offload_trouble_fn *on_trouble) {
  bool all_remote = settings_has(settings, SETTING_JOBS) &&
                    !settings->of[SETTING_JOBS].number;
  struct offload *offload = g_new(struct offload, 1);
  *offload = (struct offload){
      .agents = agents,
      .settings = settings,
      .mode = (enum mode)settings->of[SETTING_REMOTE_MODE].number,
      .all_remote = all_remote,
      .group = group,
      .counts = counts,
      .on_trouble = on_trouble,
      .window = window_new(settings, group->sched->budget.cores, all_remote),
      .waiting = g_sequence_new(NULL),
      .rivals = g_sequence_new(NULL)};
  uv_timer_init(agents->loop, &offload->tick);
  offload->tick.data = offload;
  return offload;
}

void offload_submit(struct offload *offload, const struct job *job,
                    struct cost cost, job_done_fn *done, void *context) {
  if (offload->given_up) {
    sched_submit(offload->group, job, cost, done, context);
    return;
  }
  struct shipment *shipment = g_new(struct shipment, 1);
  *shipment = (struct shipment){offload, {shipment}, job, cost, done, context};
  shipment_start(shipment);
}

struct farm_jobs offload_jobs(const struct offload *offload,
                              struct arena *arena) {
  struct farm_jobs jobs = {0};
  for (GList *each = offload ? offload->shipments.head : NULL; each;
       each = each->next) {
    const struct shipment *shipment = each->data;
    if (!shipment->local && shipment->verb != FARM_PUBLISH)
      list_push(arena, jobs.all,
                (struct farm_job){shipment->job, shipment->cost.time_us,
                                  shipment->started_us});
  }
  return jobs;
}

static void on_closed(uv_handle_t *tick) {
  g_free(tick->data);
}

void offload_close(struct offload *offload) {
  while (offload->shipments.length)
    shipment_drop(offload->shipments.head->data);
  g_sequence_free(offload->waiting);
  g_sequence_free(offload->rivals);
  g_clear_pointer(&offload->agent, agent_release);
  uv_close((uv_handle_t *)&offload->tick, on_closed);
}
