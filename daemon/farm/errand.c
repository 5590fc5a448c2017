#include "daemon/farm/errand.h"

#include "daemon/farm/parcel.h"
#include "daemon/job/file_table.h"

struct errand {
  struct farm *farm;
  struct trip *trip;
  enum farm_verb verb;
  struct farm_reply *reply;
  // Its table has only the files that the job has asked for, so the action does
  // not depend on what else the link has read.
  struct job job;
  struct files known; // The link's whole table.
  struct action action;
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
    list_push(arena, errand->reply->result.want.blobs, *id);
}

// Returns false, with wants in the reply, if the store lacks a blob.
static bool make_action(struct errand *errand) {
  struct farm *farm = errand->farm;
  struct arena *arena = errand->trip->arena;
  errand->blobs = (struct tree){0};
  errand->reply->result = (struct job_result){OUTCOME_FAILED};
  job_each_blob(&errand->job, add_blob, errand);
  if (errand->reply->result.want.blobs.count)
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
  struct trip *trip = errand->trip;
  struct content content;
  if (result_find_output(trip, result, ACTION_PARCEL, &content) < 0)
    return -1;
  g_autoptr(GBytes) parcel =
      cas_download(errand->farm->endpoint.cas, trip, &content);
  if (!parcel)
    return -1;
  struct error err;
  if (parcel_unpack(&errand->farm->store, &errand->job.key,
                    span_of_bytes(parcel), trip->arena, &errand->reply->result,
                    &err) < 0)
    return trip_fail(trip, GRPC_STATUS_DATA_LOSS, "%s", err.text);
  return FARM_ANSWERED;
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
  return answer == FARM_MISSED && !endpoint->executes ? FARM_DECLINED : answer;
}

static int execute(struct errand *errand) {
  struct endpoint *endpoint = &errand->farm->endpoint;
  Reapi__ActionResult *result = NULL;
  bool cached = false;
  if (endpoint_execute(endpoint, errand->trip, &errand->action, errand->afresh,
                       &result, &cached) < 0) {
    // Servers report an evicted input in many ways, so suspect it every time.
    cas_doubt(endpoint->cas, &errand->action.contents);
    return -1;
  }
  errand->reply->executed |= !cached;
  return receive_parcel(errand, result);
}

static int publish(struct errand *errand) {
  struct farm *farm = errand->farm;
  const struct digest *key = &errand->job.key;
  g_autoptr(GBytes) parcel =
      farm->endpoint.takes_results
          ? parcel_pack(&farm->store, &errand->job,
                        &(struct job_result){.key = *key})
          : NULL;
  if (parcel && endpoint_publish(&farm->endpoint, errand->trip, &errand->action,
                                 ACTION_PARCEL, span_of_bytes(parcel)) < 0)
    return -1;
  return FARM_DECLINED;
}

// Adds the files that the job has asked for, if the link's table has them.
static bool supply_files(struct errand *errand) {
  struct job *job = &errand->job;
  size_t had = job->files.count;
  FOR_EACH (name, errand->reply->result.want.names) {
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
  if (endpoint_meet(&errand->farm->endpoint, errand->trip) < 0)
    return -1;
  int answer;
  do {
    if (!make_action(errand))
      return FARM_ANSWERED;
    answer = verbs[errand->verb](errand);
  } while (answer == FARM_ANSWERED && supply_files(errand));
  // The error in a job is a local worker's to report.
  const struct job_result *result = &errand->reply->result;
  return answer == FARM_ANSWERED && result->outcome != OUTCOME_OK &&
                 !result->want.names.count
             ? FARM_DECLINED
             : answer;
}

void errand_run(struct farm *farm, struct trip *trip,
                const struct farm_request *request, struct farm_reply *reply) {
  struct errand errand = {farm, trip, request->verb, reply};
  struct job *job = &errand.job;
  if (record_decode(&job_schema, request->job, trip->arena, job, &trip->err)) {
    reply->answer = FARM_DECLINED;
    return;
  }
  errand.known.files.at = job->files.at;
  errand.known.files.count = job->files.count;
  job->files.at = NULL;
  job->files.count = 0;
  job->verify = false;
  if (request->verb == FARM_EXECUTE)
    trip_expect(trip, request->expected_ms);

  int answer = attempt(&errand);
  errand.afresh = true;
  for (unsigned failures = 1; answer < 0 && trip_should_retry(trip, failures);
       failures++)
    answer = attempt(&errand);
  if (answer < 0) {
    answer = trip_found_outage(trip) ? FARM_DOWN : FARM_FAILED;
    reply->reason = trip->err.text;
  }
  reply->answer = answer;
  reply->sent_bytes = trip->sent_bytes;
  reply->received_bytes = trip->received_bytes;
}
