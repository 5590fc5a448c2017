#include "daemon/farm/offload/shipment.h"

// An action costs about this much in round trips and in starting a worker.
enum { TRIP_US = 30 * 1000 };

// Such a link is how a team fills the action cache.
static bool must_share(const struct offload *offload) {
  return offload->all_remote && offload->mode == MODE_EXECUTE;
}

static bool is_worth_a_trip(const struct shipment *shipment) {
  return shipment->cost.time_us >= TRIP_US || shipment->offload->all_remote;
}

// Only a backend that imports leaves a trail.
static bool may_probe(const struct shipment *shipment) {
  const struct job *job = shipment->job;
  return job->kind == JOB_BACKEND && job->modules.count > 1 &&
         !shipment->probed;
}

static void end_request(struct shipment *shipment) {
  struct offload *offload = shipment->offload;
  if (!shipment->request)
    return;
  agent_cancel(offload->agent, shipment->request);
  offload->executing -= shipment->verb == FARM_EXECUTE;
  shipment->request = 0;
  shipment->started_us = 0;
}

static void withdraw(struct shipment *shipment) {
  end_request(shipment);
  shipment->offload->local -= shipment->local != NULL;
  g_clear_pointer(&shipment->local, sched_cancel);
  g_clear_pointer(&shipment->queued, g_sequence_remove);
  g_queue_unlink(&shipment->offload->shipments, &shipment->in_all);
}

static void shipment_free(struct shipment *shipment) {
  arena_free(shipment->arena);
  g_free(shipment);
}

void shipment_drop(struct shipment *shipment) {
  withdraw(shipment);
  shipment_free(shipment);
}

void shipment_complete(struct shipment *shipment,
                       const struct job_result *result,
                       const struct job_trace *trace) {
  struct offload *offload = shipment->offload;
  withdraw(shipment);
  if (offload->agent && !offload->heard && !offload->shipments.length)
    offload_report(offload, "it has not answered");
  if (!offload_is_closed(offload))
    shipment->done(shipment->context, result, trace);
  shipment_free(shipment);
}

// Completes a job that a local worker has run, once the action cache has been
// offered its result.
static void offer(struct shipment *shipment, const struct job_result *result,
                  const struct job_trace *trace) {
  const struct offload *offload = shipment->offload;
  bool may_hang = shipment->overdue && shipment->request;
  // A result that depends on included files lies under another key.
  if (!shipment->missed || may_hang || offload->given_up ||
      offload->mode == MODE_READ_ONLY || result->outcome != OUTCOME_OK ||
      !digest_equal(&result->key, &shipment->job->key)) {
    shipment_complete(shipment, result, trace);
    return;
  }
  // The link waits, as a CI machine may be gone as soon as it ends.
  shipment->arena = shipment->arena ?: arena_new();
  record_copy(&job_result_schema, result, shipment->arena, &shipment->result);
  shipment->trace = *trace;
  end_request(shipment);
  shipment_ask(shipment, FARM_PUBLISH);
}

static void submit_locally(struct shipment *shipment, const struct job *job,
                           job_done_fn *done) {
  shipment->local = sched_submit(shipment->offload->group, job, shipment->cost,
                                 done, shipment);
  shipment->offload->local++;
}

static void on_local_done(void *context, const struct job_result *result,
                          const struct job_trace *trace) {
  struct shipment *shipment = context;
  struct offload *offload = shipment->offload;
  shipment->local = NULL;
  offload->local--;
  offload->counts->races_won += shipment->request != 0;
  offer(shipment, result, trace);
  offload_deal(offload);
  offload_race(offload);
}

void shipment_run_locally(struct shipment *shipment) {
  g_clear_pointer(&shipment->queued, g_sequence_remove);
  if (!shipment->local)
    submit_locally(shipment, shipment->job, on_local_done);
}

void shipment_recall(struct shipment *shipment) {
  end_request(shipment);
  shipment_run_locally(shipment);
}

static int longest_first(const void *a, const void *b,
                         void *context G_GNUC_UNUSED) {
  uint64_t left = ((const struct shipment *)a)->cost.time_us;
  uint64_t right = ((const struct shipment *)b)->cost.time_us;
  return (left < right) - (left > right);
}

void shipment_queue(struct shipment *shipment, GSequence *queue) {
  shipment->queued =
      g_sequence_insert_sorted(queue, shipment, longest_first, NULL);
}

static void on_miss(struct shipment *shipment) {
  struct offload *offload = shipment->offload;
  if (shipment->local || offload->given_up || offload->mode != MODE_EXECUTE ||
      !is_worth_a_trip(shipment))
    shipment_run_locally(shipment);
  else
    shipment_queue(shipment, offload->waiting);
}

static void on_probed(void *context, const struct job_result *result,
                      const struct job_trace *trace) {
  struct shipment *shipment = context;
  struct offload *offload = shipment->offload;
  shipment->local = NULL;
  offload->local--;
  if (result->outcome == OUTCOME_OK) {
    shipment->missed = true;
    offer(shipment, result, trace);
  } else if (shipment->missed || offload->given_up) {
    on_miss(shipment);
  } else {
    shipment_ask(shipment, FARM_LOOK_UP);
  }
  offload_deal(offload);
}

// After an edit, most importers come to the unit that their trail leads to. A
// local worker finds that more quickly than any action could run.
static void probe(struct shipment *shipment) {
  struct job job = *shipment->job;
  job.reuse_only = true;
  shipment->probed = true;
  submit_locally(shipment, &job, on_probed);
}

static void on_answer(struct shipment *shipment,
                      const struct farm_reply *reply) {
  struct offload *offload = shipment->offload;
  struct job_result result = reply->result;
  if (result.outcome == OUTCOME_OK) {
    offload->counts->executed += reply->executed;
    offload->counts->cache_hits += !reply->executed;
    if (shipment->job->verify) {
      // The worker finds the entry and checks it.
      shipment_run_locally(shipment);
      return;
    }
    if (!reply->executed)
      result = (struct job_result){.key = result.key,
                                   .rung = RUNG_BACKEND,
                                   .written_bytes = result.written_bytes};
  }
  shipment_complete(shipment, &result,
                    &(struct job_trace){shipment->asked_us,
                                        g_get_monotonic_time(), NO_INPUT,
                                        .remote = true});
}

static void on_failure(struct shipment *shipment,
                       const struct farm_reply *reply) {
  shipment->missed = false;
  if (shipment->verb != FARM_PUBLISH)
    shipment_run_locally(shipment);
  offload_count_failure(shipment->offload, reply);
}

static void on_offered(struct shipment *shipment, enum farm_answer answer) {
  struct offload *offload = shipment->offload;
  // A farm that has not taken the result after all must make it.
  if (answer != FARM_PUBLISHED && must_share(offload) && shipment->probed &&
      shipment->result.rung == RUNG_MODULE && !offload->given_up) {
    shipment->verb = FARM_LOOK_UP;
    on_miss(shipment);
  } else {
    shipment_complete(shipment, &shipment->result, &shipment->trace);
  }
}

static void on_lack(struct shipment *shipment, const struct farm_reply *reply) {
  shipment->missed = true;
  if (reply->answer != FARM_MISSED)
    shipment_run_locally(shipment);
  else if (reply->has_trail && !shipment->local &&
           shipment->offload->mode == MODE_EXECUTE)
    probe(shipment);
  else
    on_miss(shipment);
}

static void on_reply(void *context, const struct farm_reply *reply) {
  struct shipment *shipment = context;
  struct offload *offload = shipment->offload;
  offload->heard = true;
  if (reply->answer == FARM_STARTED) {
    shipment->started_us = g_get_monotonic_time();
    return;
  }
  bool offered = shipment->verb == FARM_PUBLISH;
  bool failed = reply->answer == FARM_FAILED || reply->answer == FARM_DOWN;
  end_request(shipment);
  offload->counts->sent_bytes += reply->sent_bytes;
  offload->counts->received_bytes += reply->received_bytes;
  // A farm that executes often keeps its action cache from clients.
  if (failed && !(offered && offload->mode == MODE_EXECUTE))
    on_failure(shipment, reply);
  if (offload_is_closed(offload))
    return;
  if (offered)
    on_offered(shipment, reply->answer);
  else if (reply->answer == FARM_ANSWERED)
    on_answer(shipment, reply);
  else if (!failed)
    on_lack(shipment, reply);
  offload_deal(offload);
}

void shipment_ask(struct shipment *shipment, enum farm_verb verb) {
  struct offload *offload = shipment->offload;
  g_autoptr(GBytes) job = record_encode(&job_schema, shipment->job);
  struct farm_request request = {.verb = verb,
                                 .job = span_of_bytes(job),
                                 .expected_ms = shipment->cost.time_us / 1000,
                                 .seeks_trail = may_probe(shipment) &&
                                                is_worth_a_trip(shipment),
                                 .must_share = must_share(offload)};
  g_clear_pointer(&shipment->queued, g_sequence_remove);
  shipment->verb = verb;
  shipment->asked_us = g_get_monotonic_time();
  shipment->request =
      agent_ask(offload_agent(offload), request, on_reply, shipment);
  offload->executing += verb == FARM_EXECUTE;
}

void shipment_start(struct shipment *shipment) {
  struct offload *offload = shipment->offload;
  g_queue_push_tail_link(&offload->shipments, &shipment->in_all);
  // Whether a link that must share may probe depends on the farm.
  if (may_probe(shipment) && !must_share(offload) &&
      store_has(offload->agents->store, ENTRY_UNIT, &shipment->job->shape))
    probe(shipment);
  else
    shipment_ask(shipment, FARM_LOOK_UP);
}
