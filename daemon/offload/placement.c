#include "daemon/offload/placement.h"

enum {
  // An action costs about this much in round trips and in starting a worker.
  ACTION_OVERHEAD_US = 30 * 1000,
  FAILURE_LIMIT = 8, // Of single jobs, before the link gives the farm up.
};

// Such a link is how a team fills the action cache.
static bool must_share(const struct offload *offload) {
  return offload->all_remote && offload->mode == MODE_EXECUTE;
}

static bool is_worth_an_action(const struct placement *placement) {
  return placement->cost.time_us >= ACTION_OVERHEAD_US ||
         placement->offload->all_remote;
}

// Only a backend that imports leaves a manifest.
static bool may_probe(const struct placement *placement) {
  const struct job *job = placement->job;
  return job->kind == JOB_BACKEND && job->modules.count > 1 &&
         !placement->probed;
}

static void end_request(struct placement *placement) {
  struct offload *offload = placement->offload;
  if (!placement->request)
    return;
  farm_client_cancel(offload->client, placement->request);
  offload->executing -= placement->verb == FARM_EXECUTE;
  placement->request = 0;
  placement->started_us = 0;
}

bool offload_is_closed(const struct offload *offload) {
  return uv_is_closing((const uv_handle_t *)&offload->tick);
}

// This and count_failure may close the offload.
static void report_trouble(struct offload *offload, const char *reason) {
  __typeof__(offload->on_trouble) on_trouble = offload->on_trouble;
  offload->on_trouble = NULL;
  if (on_trouble)
    on_trouble(offload->group->owner, reason);
}

static void recall(struct placement *placement) {
  end_request(placement);
  placement_run_locally(placement);
}

static void give_up(struct offload *offload) {
  offload->given_up = true;
  for (GList *each = offload->placements.head; each; each = each->next) {
    struct placement *placement = each->data;
    if (placement->verb != FARM_PUBLISH) // Those end by themselves.
      recall(placement);
  }
}

// The link's look-ups go on.
static void stop_executing(struct offload *offload) {
  offload->mode = MODE_CACHE;
  for (GList *each = offload->placements.head; each; each = each->next) {
    struct placement *placement = each->data;
    if (placement->queued || placement->verb == FARM_EXECUTE)
      recall(placement);
  }
}

static void count_failure(struct offload *offload, enum farm_verb verb,
                          const struct farm_reply *reply) {
  offload->counts->failures++;
  if (reply->answer == FARM_REFUSED)
    stop_executing(offload);
  else if (reply->answer == FARM_FAILED && verb == FARM_PUBLISH)
    offload->mode = MODE_READ_ONLY;
  else if (reply->answer == FARM_DOWN || ++offload->failures == FAILURE_LIMIT)
    give_up(offload);
  report_trouble(offload, reply->reason);
}

static void withdraw(struct placement *placement) {
  end_request(placement);
  placement->offload->local -= placement->local != NULL;
  g_clear_pointer(&placement->local, sched_cancel);
  g_clear_pointer(&placement->queued, g_sequence_remove);
  g_queue_unlink(&placement->offload->placements, &placement->in_all);
}

static void placement_free(struct placement *placement) {
  arena_free(placement->arena);
  g_free(placement);
}

void placement_drop(struct placement *placement) {
  withdraw(placement);
  placement_free(placement);
}

void placement_complete(struct placement *placement,
                        const struct job_result *result,
                        const struct job_trace *trace) {
  struct offload *offload = placement->offload;
  withdraw(placement);
  if (offload->client && !offload->heard && !offload->placements.length)
    report_trouble(offload, "it has not answered");
  if (!offload_is_closed(offload))
    placement->done(placement->context, result, trace);
  placement_free(placement);
}

// Completes a job that a local worker has run, once the action cache has been
// offered its result.
static void offer(struct placement *placement, const struct job_result *result,
                  const struct job_trace *trace) {
  const struct offload *offload = placement->offload;
  bool may_hang = placement->overdue && placement->request;
  // A result that depends on included files lies under another key.
  if (!placement->missed || may_hang || offload->given_up ||
      offload->mode == MODE_READ_ONLY || result->outcome != OUTCOME_OK ||
      !digest_equal(&result->key, &placement->job->key)) {
    placement_complete(placement, result, trace);
    return;
  }
  // The link waits, as a CI machine may be gone as soon as it ends.
  placement->arena = placement->arena ?: arena_new();
  record_copy(&job_result_schema, result, placement->arena, &placement->result);
  placement->trace = *trace;
  end_request(placement);
  placement_send(placement, FARM_PUBLISH);
}

static void submit_locally(struct placement *placement, const struct job *job,
                           job_done_fn *done) {
  placement->local = sched_submit(placement->offload->group, job,
                                  placement->cost, done, placement);
  placement->offload->local++;
}

static void on_local_done(void *context, const struct job_result *result,
                          const struct job_trace *trace) {
  struct placement *placement = context;
  struct offload *offload = placement->offload;
  placement->local = NULL;
  offload->local--;
  offload->counts->races_won += placement->request != 0;
  offer(placement, result, trace);
  offload->on_change(offload, true);
}

void placement_run_locally(struct placement *placement) {
  g_clear_pointer(&placement->queued, g_sequence_remove);
  if (!placement->local)
    submit_locally(placement, placement->job, on_local_done);
}

static int longest_first(const void *a, const void *b,
                         void *context G_GNUC_UNUSED) {
  uint64_t left = ((const struct placement *)a)->cost.time_us;
  uint64_t right = ((const struct placement *)b)->cost.time_us;
  return (left < right) - (left > right);
}

void placement_queue(struct placement *placement, GSequence *queue) {
  placement->queued =
      g_sequence_insert_sorted(queue, placement, longest_first, NULL);
}

static void on_miss(struct placement *placement) {
  struct offload *offload = placement->offload;
  if (placement->local || offload->given_up || offload->mode != MODE_EXECUTE ||
      !is_worth_an_action(placement))
    placement_run_locally(placement);
  else
    placement_queue(placement, offload->waiting);
}

static void on_probed(void *context, const struct job_result *result,
                      const struct job_trace *trace) {
  struct placement *placement = context;
  struct offload *offload = placement->offload;
  placement->local = NULL;
  offload->local--;
  if (result->outcome == OUTCOME_OK) {
    placement->missed = true;
    offer(placement, result, trace);
  } else if (placement->missed || offload->given_up) {
    on_miss(placement);
  } else {
    placement_send(placement, FARM_LOOK_UP);
  }
  offload->on_change(offload, false);
}

// After an edit, most importers come to the module that their manifest names. A
// local worker finds that more quickly than any action could run.
static void probe(struct placement *placement) {
  struct job job = *placement->job;
  job.reuse_only = true;
  placement->probed = true;
  submit_locally(placement, &job, on_probed);
}

static void on_answer(struct placement *placement,
                      const struct farm_reply *reply) {
  struct offload *offload = placement->offload;
  struct job_result result = reply->result;
  if (result.outcome == OUTCOME_OK) {
    offload->counts->executed += reply->executed;
    offload->counts->cache_hits += !reply->executed;
    if (!reply->executed)
      result = (struct job_result){.key = result.key, .level = LEVEL_BACKEND};
  }
  placement_complete(placement, &result,
                     &(struct job_trace){placement->asked_us,
                                         g_get_monotonic_time(), NO_INPUT,
                                         .remote = true});
}

static void on_failure(struct placement *placement,
                       const struct farm_reply *reply) {
  placement->missed = false;
  if (placement->verb != FARM_PUBLISH)
    placement_run_locally(placement);
  count_failure(placement->offload, placement->verb, reply);
}

static void on_offered(struct placement *placement, enum farm_answer answer) {
  struct offload *offload = placement->offload;
  // A farm that has not taken the result after all must make it.
  if (answer != FARM_PUBLISHED && must_share(offload) && placement->probed &&
      placement->result.level == LEVEL_MODULE && !offload->given_up) {
    placement->verb = FARM_LOOK_UP;
    on_miss(placement);
  } else {
    placement_complete(placement, &placement->result, &placement->trace);
  }
}

static void on_no_result(struct placement *placement,
                         const struct farm_reply *reply) {
  placement->missed = true;
  if (reply->answer != FARM_MISSED)
    placement_run_locally(placement);
  else if (reply->has_manifest && !placement->local &&
           placement->offload->mode == MODE_EXECUTE)
    probe(placement);
  else
    on_miss(placement);
}

static void on_reply(void *context, const struct farm_reply *reply) {
  struct placement *placement = context;
  struct offload *offload = placement->offload;
  offload->heard = true;
  if (reply->answer == FARM_STARTED) {
    placement->started_us = g_get_monotonic_time();
    return;
  }
  bool offered = placement->verb == FARM_PUBLISH;
  bool failed = reply->answer == FARM_REFUSED || reply->answer == FARM_FAILED ||
                reply->answer == FARM_DOWN;
  end_request(placement);
  offload->counts->sent_bytes += reply->sent_bytes;
  offload->counts->received_bytes += reply->received_bytes;
  // With a farm that executes, a link has lost nothing if its offer fails.
  if (failed && !(offered && offload->mode == MODE_EXECUTE))
    on_failure(placement, reply);
  if (offload_is_closed(offload))
    return;
  if (offered)
    on_offered(placement, reply->answer);
  else if (reply->answer == FARM_ANSWERED)
    on_answer(placement, reply);
  else if (!failed)
    on_no_result(placement, reply);
  offload->on_change(offload, false);
}

void placement_send(struct placement *placement, enum farm_verb verb) {
  struct offload *offload = placement->offload;
  g_autoptr(GBytes) job = record_encode(&job_schema, placement->job);
  struct farm_request request = {
      .verb = verb,
      .job = span_of_bytes(job),
      .link_id = offload->link_id,
      .build_id = offload->settings->of[SETTING_REMOTE_BUILD_ID].text,
      .seeks_manifest = may_probe(placement) && is_worth_an_action(placement),
      .must_share = must_share(offload)};
  g_clear_pointer(&placement->queued, g_sequence_remove);
  placement->verb = verb;
  placement->asked_us = g_get_monotonic_time();
  if (!offload->client)
    offload->client = farm_client_acquire(offload->clients, offload->settings);
  placement->request =
      farm_client_send(offload->client, request, on_reply, placement);
  offload->executing += verb == FARM_EXECUTE;
}

void placement_start(struct placement *placement) {
  struct offload *offload = placement->offload;
  g_queue_push_tail_link(&offload->placements, &placement->in_all);
  // Whether a link that must share may probe depends on the farm.
  if (may_probe(placement) && !must_share(offload) &&
      store_has(offload->clients->store, ENTRY_IMPORTS, &placement->job->shape))
    probe(placement);
  else
    placement_send(placement, FARM_LOOK_UP);
}
