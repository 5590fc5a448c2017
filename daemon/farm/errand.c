#include "daemon/farm/errand.h"

#include "daemon/farm/parcel.h"
#include "daemon/farm/trails.h"
#include "daemon/job/file_table.h"

struct errand {
  struct farm *farm;
  struct trip *trip;
  const struct farm_request *request;
  errand_reply_fn *send;
  struct farm_reply reply;
  // Its table has only the files that the job has asked for, so the action does
  // not depend on what else the link has read.
  struct job job;
  struct files known; // The link's whole table.
  struct action action;
  struct content parcel; // The one that was last received or sent.
  bool afresh; // An earlier try may have left a bad result in the cache.

  struct tree blobs; // While the action is being made.
};

static void add_blob(const struct digest *id, void *context) {
  struct errand *errand = context;
  struct arena *arena = errand->trip->arena;
  struct digest_text name = digest_hex(id);
  struct content content;
  if (blob_index_find(&errand->farm->blobs, id, arena, &content))
    tree_add_file(&errand->blobs, arena,
                  arena_text(arena, span_of_text(name.text)), &content, false);
  else
    list_push(arena, errand->reply.result.want.blobs, *id);
}

// Returns false, with wants in the reply, if the store lacks a blob.
static bool make_action(struct errand *errand) {
  struct farm *farm = errand->farm;
  struct arena *arena = errand->trip->arena;
  errand->blobs = (struct tree){0};
  errand->reply.result = (struct job_result){OUTCOME_FAILED};
  job_each_blob(&errand->job, add_blob, errand);
  if (errand->reply.result.want.blobs.count)
    return false;
  struct content blobs = tree_finish(&errand->blobs, arena);
  struct content job = content_of(
      arena_take(arena, frame_encode(WORKER_JOB, &job_schema, &errand->job)));
  struct tree root = {0};
  tree_add_file(&root, arena, ACTION_JOB, &job, false);
  tree_add_tree(&root, arena, store_folder(ENTRY_BLOB), &errand->blobs, &blobs);
  tree_add_tree(&root, arena, TOOL_FOLDER, &farm->tool.tree, &farm->tool.root);
  errand->action =
      action_make(&farm->endpoint, arena, farm->tool.command, &root);
  return true;
}

static int receive_parcel(struct errand *errand,
                          const Reapi__ActionResult *result) {
  struct farm *farm = errand->farm;
  struct trip *trip = errand->trip;
  if (result_find_output(trip, result, ACTION_PARCEL, &errand->parcel) < 0)
    return -1;
  g_autoptr(GBytes) parcel =
      cas_download(farm->endpoint.cas, trip, &errand->parcel);
  if (!parcel)
    return -1;
  struct error err;
  if (parcel_unpack(&farm->store, &errand->job, span_of_bytes(parcel),
                    trip->arena, &errand->reply.result, &err) < 0)
    return trip_fail(trip, GRPC_STATUS_DATA_LOSS, "%s", err.text);
  return FARM_ANSWERED;
}

static bool may_follow_trail(const struct errand *errand) {
  const struct endpoint *endpoint = &errand->farm->endpoint;
  // Some farms learn a result only by executing its action.
  return errand->request->seeks_trail &&
         (!errand->request->must_share || !endpoint->executes ||
          endpoint->takes_results);
}

static void on_start(void *context) {
  const struct errand *errand = context;
  errand->send(&(struct farm_reply){errand->request->ticket, FARM_STARTED});
}

// Each of these returns a farm_answer, or -1 if the trip has failed.

static int look_up(struct errand *errand) {
  const struct endpoint *endpoint = &errand->farm->endpoint;
  Reapi__ActionResult *result = NULL;
  if (endpoint_look_up(endpoint, errand->trip, &errand->action, &result) < 0)
    return -1;
  int answer = result ? receive_parcel(errand, result) : FARM_MISSED;
  // An entry whose output has been evicted is an ordinary miss. Any other bad
  // one is too if an execution can replace it, and that is retried and
  // reported.
  if (answer < 0 && (errand->trip->status == GRPC_STATUS_NOT_FOUND ||
                     (endpoint->executes && !trip_found_outage(errand->trip))))
    answer = FARM_MISSED;
  if (answer != FARM_MISSED)
    return answer;
  errand->reply.has_trail =
      may_follow_trail(errand) &&
      trail_fetch(errand->farm, errand->trip, &errand->job);
  return endpoint->executes ? FARM_MISSED : FARM_DECLINED;
}

static int execute(struct errand *errand) {
  struct endpoint *endpoint = &errand->farm->endpoint;
  struct execution execution = {errand->afresh, on_start, errand};
  if (endpoint_execute(endpoint, errand->trip, &errand->action, &execution) <
      0) {
    // Servers report an evicted input in many ways, so suspect it every time.
    cas_doubt(endpoint->cas, &errand->action.contents);
    return -1;
  }
  errand->reply.executed |= !execution.cached;
  return receive_parcel(errand, execution.result);
}

static int publish(struct errand *errand) {
  struct farm *farm = errand->farm;
  const struct job *job = &errand->job;
  GBytes *parcel =
      parcel_pack(&farm->store, job, &(struct job_result){.key = job->key});
  if (!parcel)
    return FARM_DECLINED;
  errand->parcel = content_of(arena_take(errand->trip->arena, parcel));
  return endpoint_publish(&farm->endpoint, errand->trip, &errand->action,
                          ACTION_PARCEL, &errand->parcel) < 0
             ? -1
             : FARM_PUBLISHED;
}

// Adds the files that the job has asked for, if the link's table has them.
static bool supply_files(struct errand *errand) {
  struct job *job = &errand->job;
  size_t had = job->files.count;
  FOR_EACH (name, errand->reply.result.want.names) {
    const struct file *file =
        file_find(errand->known.files.at, errand->known.files.count, *name);
    if (!file)
      return false;
    if (!file_find(job->files.at, job->files.count, *name))
      list_push(errand->trip->arena, job->files, *file);
  }
  return job->files.count > had;
}

static int attempt(struct errand *errand) {
  static int (*const verbs[])(struct errand *) = {[FARM_LOOK_UP] = look_up,
                                                  [FARM_EXECUTE] = execute,
                                                  [FARM_PUBLISH] = publish};
  struct endpoint *endpoint = &errand->farm->endpoint;
  enum farm_verb verb = errand->request->verb;
  if (endpoint_meet(endpoint, errand->trip) < 0)
    return -1;
  if (verb == FARM_PUBLISH && !endpoint->takes_results)
    return FARM_DECLINED;
  int answer;
  do {
    if (!make_action(errand))
      return FARM_ANSWERED;
    answer = verbs[verb](errand);
  } while (answer == FARM_ANSWERED && supply_files(errand));
  // The error in a job is a local worker's to report.
  const struct job_result *result = &errand->reply.result;
  return answer == FARM_ANSWERED && result->outcome != OUTCOME_OK &&
                 !result->want.names.count
             ? FARM_DECLINED
             : answer;
}

static enum farm_answer persevere(struct errand *errand) {
  struct trip *trip = errand->trip;
  int answer = attempt(errand);
  errand->afresh = true;
  for (unsigned failures = 1; answer < 0 && trip_should_retry(trip, failures);
       failures++)
    answer = attempt(errand);
  if (answer >= 0)
    return answer;
  errand->reply.reason = trip->err.text;
  return trip_found_outage(trip) ? FARM_DOWN : FARM_FAILED;
}

static bool read_job(struct errand *errand) {
  struct job *job = &errand->job;
  struct error ignored;
  if (record_decode(&job_schema, errand->request->job, errand->trip->arena, job,
                    &ignored) < 0)
    return false;
  errand->known.files.at = job->files.at;
  errand->known.files.count = job->files.count;
  job->files.at = NULL;
  job->files.count = 0;
  job->verify = false;
  return true;
}

void errand_run(struct farm *farm, struct trip *trip,
                const struct farm_request *request, errand_reply_fn *send) {
  struct errand errand = {farm, trip, request, send, {request->ticket}};
  struct farm_reply *reply = &errand.reply;
  if (request->verb == FARM_EXECUTE)
    trip_expect(trip, request->expected_ms);
  reply->answer = read_job(&errand) ? persevere(&errand) : FARM_DECLINED;
  reply->sent_bytes = trip->sent_bytes;
  reply->received_bytes = trip->received_bytes;
  send(reply);
  if (reply->answer == FARM_PUBLISHED ||
      (reply->answer == FARM_ANSWERED && reply->executed &&
       reply->result.outcome == OUTCOME_OK))
    trail_publish(farm, trip, &errand.job, &errand.parcel);
}
