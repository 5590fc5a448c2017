#include "daemon/farm/offload/offload.h"

#include "daemon/farm/offload/window.h"

enum {
  // An action costs about this much in round trips and in starting a worker.
  TRIP_US = 30 * 1000,
  // A request is late after its expected time, half as much again, and this.
  EXECUTION_SLACK_US = 500 * 1000,
  LOOKUP_SLACK_US = 3 * G_USEC_PER_SEC,
  TICK_MS = 100,
  FAILURE_LIMIT = 8, // Of single jobs, before the link gives the farm up.
};

enum mode { MODE_EXECUTE, MODE_CACHE, MODE_READ_ONLY };

struct offload {
  struct agents *agents;
  struct agent *agent; // NULL until the first job.
  const struct settings *settings;
  struct group *group;
  struct farm_counts *counts;
  offload_trouble_fn *on_trouble; // NULL once it has been called.
  uv_timer_t tick;
  struct window window;
  GQueue shipments;   // All, the oldest first.
  GSequence *waiting; // Those that either side may take, the longest first.
  uint32_t executing; // On the farm.
  uint32_t local;     // With the scheduler.
  uint32_t failures;
  bool heard;
  bool given_up;
};

// One job. It can be with the farm and with the scheduler at once.
struct shipment {
  struct offload *offload;
  GList in_all;
  const struct job *job;
  struct cost cost;
  job_done_fn *done;
  void *context;
  GSequenceIter *waiting;
  struct ticket *local;
  uint64_t request; // The agent's ticket, or 0.
  enum farm_verb verb;
  int64_t asked_us;
  bool missed; // The action cache has said that it lacks the job.
  // A local result, while it is being published.
  struct arena *arena;
  struct job_result result;
  struct job_trace trace;
};

static enum mode mode_of(const struct offload *offload) {
  return (enum mode)offload->settings->of[SETTING_REMOTE_MODE].number;
}

static bool wants_no_local_work(const struct offload *offload) {
  return settings_has(offload->settings, SETTING_JOBS) &&
         !offload->settings->of[SETTING_JOBS].number;
}

static void end_request(struct shipment *shipment) {
  struct offload *offload = shipment->offload;
  if (!shipment->request)
    return;
  agent_cancel(offload->agent, shipment->request);
  offload->executing -= shipment->verb == FARM_EXECUTE;
  shipment->request = 0;
}

static void end_local(struct shipment *shipment) {
  shipment->offload->local -= shipment->local != NULL;
  g_clear_pointer(&shipment->local, sched_cancel);
}

static void withdraw(struct shipment *shipment) {
  end_request(shipment);
  end_local(shipment);
  g_clear_pointer(&shipment->waiting, g_sequence_remove);
  g_queue_unlink(&shipment->offload->shipments, &shipment->in_all);
}

static void shipment_free(struct shipment *shipment) {
  arena_free(shipment->arena);
  g_free(shipment);
}

static bool is_closed(const struct offload *offload) {
  return uv_is_closing((const uv_handle_t *)&offload->tick);
}

static void report(struct offload *offload, const char *reason) {
  offload_trouble_fn *on_trouble = offload->on_trouble;
  offload->on_trouble = NULL;
  if (on_trouble)
    on_trouble(offload->group->owner, reason);
}

static void deal(struct offload *offload);
static void race(struct offload *offload);

static void complete(struct shipment *shipment, const struct job_result *result,
                     const struct job_trace *trace) {
  struct offload *offload = shipment->offload;
  withdraw(shipment);
  if (offload->agent && !offload->heard && !offload->shipments.length)
    report(offload, "it has not answered");
  if (!is_closed(offload))
    shipment->done(shipment->context, result, trace);
  shipment_free(shipment);
}

static void on_reply(void *context, const struct farm_reply *reply);
static void on_tick(uv_timer_t *tick);

static void ask(struct shipment *shipment, enum farm_verb verb) {
  struct offload *offload = shipment->offload;
  if (!offload->agent) {
    offload->agent = agent_acquire(offload->agents, offload->settings);
    uv_timer_start(&offload->tick, on_tick, TICK_MS, TICK_MS);
  }
  g_autoptr(GBytes) job = record_encode(&job_schema, shipment->job);
  struct farm_request request = {.verb = verb,
                                 .job = span_of_bytes(job),
                                 .expected_ms = shipment->cost.time_us / 1000};
  g_clear_pointer(&shipment->waiting, g_sequence_remove);
  shipment->verb = verb;
  shipment->asked_us = g_get_monotonic_time();
  shipment->request = agent_ask(offload->agent, request, on_reply, shipment);
  offload->executing += verb == FARM_EXECUTE;
}

static void on_local_done(void *context, const struct job_result *result,
                          const struct job_trace *trace) {
  struct shipment *shipment = context;
  struct offload *offload = shipment->offload;
  shipment->local = NULL;
  offload->local--;
  offload->counts->races_won += shipment->request != 0;
  // A result that depends on included files lies under another key.
  if (!shipment->missed || shipment->request || offload->given_up ||
      mode_of(offload) == MODE_READ_ONLY || result->outcome != OUTCOME_OK ||
      !digest_equal(&result->key, &shipment->job->key)) {
    complete(shipment, result, trace);
  } else { // The link waits, as a CI machine may be gone as soon as it ends.
    shipment->arena = arena_new();
    record_copy(&job_result_schema, result, shipment->arena, &shipment->result);
    shipment->trace = *trace;
    ask(shipment, FARM_PUBLISH);
  }
  deal(offload);
  race(offload);
}

static void run_locally(struct shipment *shipment) {
  struct offload *offload = shipment->offload;
  g_clear_pointer(&shipment->waiting, g_sequence_remove);
  if (shipment->local)
    return;
  shipment->local = sched_submit(offload->group, shipment->job, shipment->cost,
                                 on_local_done, shipment);
  offload->local++;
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
  return !wants_no_local_work(offload) && offload->local <= group->limit &&
         offload->local < group->sched->budget.cores;
}

// Gives waiting jobs to whoever has room.
static void deal(struct offload *offload) {
  if (is_closed(offload))
    return;
  GSequence *waiting = offload->waiting;
  while (!g_sequence_is_empty(waiting) && has_idle_core(offload))
    run_locally(
        g_sequence_get(g_sequence_iter_prev(g_sequence_get_end_iter(waiting))));
  while (!g_sequence_is_empty(waiting) &&
         offload->executing < offload->window.size)
    ask(g_sequence_get(g_sequence_get_begin_iter(waiting)), FARM_EXECUTE);
}

// A busy farm is the least likely to have started on the last jobs.
static void race(struct offload *offload) {
  int64_t now_us = g_get_monotonic_time();
  for (GList *each = offload->shipments.tail; each && has_idle_core(offload);
       each = each->prev)
    if (is_late(each->data, now_us))
      run_locally(each->data);
}

static void on_tick(uv_timer_t *tick) {
  struct offload *offload = tick->data;
  window_adapt(&offload->window);
  deal(offload);
  race(offload);
}

static int longest_first(const void *a, const void *b,
                         void *context G_GNUC_UNUSED) {
  uint64_t left = ((const struct shipment *)a)->cost.time_us;
  uint64_t right = ((const struct shipment *)b)->cost.time_us;
  return (left < right) - (left > right);
}

static void on_miss(struct shipment *shipment) {
  struct offload *offload = shipment->offload;
  if (shipment->local || mode_of(offload) != MODE_EXECUTE ||
      (shipment->cost.time_us < TRIP_US && !wants_no_local_work(offload)))
    run_locally(shipment);
  else
    shipment->waiting = g_sequence_insert_sorted(offload->waiting, shipment,
                                                 longest_first, NULL);
}

static void on_answer(struct shipment *shipment,
                      const struct farm_reply *reply) {
  struct offload *offload = shipment->offload;
  struct job_result result = reply->result;
  if (result.outcome == OUTCOME_OK) {
    offload->counts->executed += reply->executed;
    offload->counts->cache_hits += !reply->executed;
    if (shipment->job
            ->verify) { // A local worker finds the entry and checks it.
      run_locally(shipment);
      return;
    }
    if (!reply->executed)
      result = (struct job_result){.key = result.key,
                                   .rung = RUNG_BACKEND,
                                   .written_bytes = result.written_bytes};
  }
  complete(shipment, &result,
           &(struct job_trace){shipment->asked_us, g_get_monotonic_time(),
                               NO_INPUT, .remote = true});
}

static void give_up(struct offload *offload) {
  offload->given_up = true;
  for (GList *each = offload->shipments.head; each; each = each->next) {
    struct shipment *shipment = each->data;
    if (shipment->verb != FARM_PUBLISH) { // Those end by themselves.
      end_request(shipment);
      run_locally(shipment);
    }
  }
}

static void on_failure(struct shipment *shipment,
                       const struct farm_reply *reply) {
  struct offload *offload = shipment->offload;
  offload->counts->failures++;
  shipment->missed = false;
  if (shipment->verb != FARM_PUBLISH)
    run_locally(shipment);
  if (reply->answer == FARM_DOWN || ++offload->failures == FAILURE_LIMIT)
    give_up(offload);
  report(offload, reply->reason);
}

static void on_reply(void *context, const struct farm_reply *reply) {
  struct shipment *shipment = context;
  struct offload *offload = shipment->offload;
  bool published = shipment->verb == FARM_PUBLISH;
  bool failed = reply->answer == FARM_FAILED || reply->answer == FARM_DOWN;
  end_request(shipment);
  offload->heard = true;
  offload->counts->sent_bytes += reply->sent_bytes;
  offload->counts->received_bytes += reply->received_bytes;
  // A farm that executes often keeps its action cache from clients.
  if (failed && !(published && mode_of(offload) == MODE_EXECUTE))
    on_failure(shipment, reply);
  if (is_closed(offload))
    return;
  if (published) {
    complete(shipment, &shipment->result, &shipment->trace);
  } else if (reply->answer == FARM_ANSWERED) {
    on_answer(shipment, reply);
  } else if (!failed) {
    shipment->missed = true;
    (reply->answer == FARM_MISSED ? on_miss : run_locally)(shipment);
  }
  deal(offload);
}

struct offload *offload_open(struct agents *agents,
                             const struct settings *settings,
                             struct group *group, struct farm_counts *counts,
                             offload_trouble_fn *on_trouble) {
  struct offload *offload = g_new(struct offload, 1);
  *offload = (struct offload){
      .agents = agents,
      .settings = settings,
      .group = group,
      .counts = counts,
      .on_trouble = on_trouble,
      .window = window_new(settings, group->sched->budget.cores),
      .waiting = g_sequence_new(NULL)};
  uv_timer_init(agents->loop, &offload->tick);
  offload->tick.data = offload;
  return offload;
}

// After an edit, most importers come to a unit that the store has. The trail
// that an earlier job of the same shape has left is the sign of that.
static bool may_be_reused(const struct shipment *shipment) {
  const struct offload *offload = shipment->offload;
  const struct job *job = shipment->job;
  return job->kind == JOB_BACKEND && !wants_no_local_work(offload) &&
         store_has(offload->agents->store, ENTRY_UNIT, &job->shape);
}

static void on_probed(void *context, const struct job_result *result,
                      const struct job_trace *trace) {
  struct shipment *shipment = context;
  struct offload *offload = shipment->offload;
  shipment->local = NULL;
  offload->local--;
  if (result->outcome == OUTCOME_OK)
    complete(shipment, result, trace);
  else if (offload->given_up)
    run_locally(shipment);
  else
    ask(shipment, FARM_LOOK_UP);
}

// Lets a local worker try the Module rung, which is quicker than any trip.
static void probe(struct shipment *shipment) {
  struct job job = *shipment->job;
  job.reuse_only = true;
  shipment->local = sched_submit(shipment->offload->group, &job, shipment->cost,
                                 on_probed, shipment);
  shipment->offload->local++;
}

void offload_submit(struct offload *offload, const struct job *job,
                    struct cost cost, job_done_fn *done, void *context) {
  if (offload->given_up) {
    sched_submit(offload->group, job, cost, done, context);
    return;
  }
  struct shipment *shipment = g_new(struct shipment, 1);
  *shipment = (struct shipment){offload, {shipment}, job, cost, done, context};
  g_queue_push_tail_link(&offload->shipments, &shipment->in_all);
  if (may_be_reused(shipment))
    probe(shipment);
  else
    ask(shipment, FARM_LOOK_UP);
}

static void on_closed(uv_handle_t *tick) {
  g_free(tick->data);
}

void offload_close(struct offload *offload) {
  while (offload->shipments.length) {
    struct shipment *shipment = offload->shipments.head->data;
    withdraw(shipment);
    shipment_free(shipment);
  }
  g_sequence_free(offload->waiting);
  g_clear_pointer(&offload->agent, agent_release);
  uv_close((uv_handle_t *)&offload->tick, on_closed);
}
