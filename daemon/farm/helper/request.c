#include "daemon/farm/helper/request.h"

#include "common/records/file_table.h"
#include "daemon/action/action_output.h"
#include "daemon/farm/helper/manifests.h"
#include "daemon/farm/reapi/action_cache.h"
#include "daemon/farm/reapi/execution.h"

struct request {
  struct farm *farm;
  struct rpc_context *rpc;
  const struct farm_request *message;
  reply_fn *send;
  struct farm_reply reply;
  // Its table has only the files that the job has asked for, so the action does
  // not depend on what else the link has read.
  struct job job;
  struct files known; // The link's whole table.
  struct action action;
  struct content output; // The one that was last received or sent.
  bool skip_cache; // An earlier try may have left a bad result in the cache.

  struct tree blobs; // While the action is being made.
};

static void add_blob(const struct digest *id, void *context) {
  struct request *request = context;
  struct arena *arena = request->rpc->arena;
  struct digest_text name = digest_hex(id);
  struct content content;
  if (blob_index_find(&request->farm->blobs, id, arena, &content))
    tree_add_file(&request->blobs, arena,
                  arena_text(arena, span_of_text(name.text)), &content, false);
  else
    list_push(arena, request->reply.result.want.blobs, *id);
}

// Returns false, with wants in the reply, if the store lacks a blob.
static bool make_action(struct request *request) {
  struct farm *farm = request->farm;
  struct arena *arena = request->rpc->arena;
  request->blobs = (struct tree){0};
  request->reply.result = (struct job_result){OUTCOME_FAILED};
  job_each_blob(&request->job, add_blob, request);
  if (request->reply.result.want.blobs.count)
    return false;
  struct content blobs = tree_finish(&request->blobs, arena);
  struct content job = content_of(
      arena_take(arena, frame_encode(WORKER_JOB, &job_schema, &request->job)));
  struct tree root = {0};
  tree_add_file(&root, arena, ACTION_JOB, &job, false);
  tree_add_tree(&root, arena, store_folder(ENTRY_BLOB), &request->blobs,
                &blobs);
  tree_add_tree(&root, arena, TOOL_FOLDER, &farm->tool.tree, &farm->tool.root);
  request->action =
      action_make(&farm->endpoint, arena, farm->tool.command, &root);
  request->rpc->metadata.action_id =
      content_digest(&request->action.id, arena)->hash;
  return true;
}

static int receive_output(struct request *request,
                          const Reapi__ActionResult *result) {
  struct farm *farm = request->farm;
  struct rpc_context *rpc = request->rpc;
  if (result_find_output(rpc, result, ACTION_OUTPUT, &request->output) < 0)
    return -1;
  g_autoptr(GBytes) output =
      cas_download(farm->endpoint.cas, rpc, &request->output);
  if (!output)
    return -1;
  struct error err;
  if (action_output_unpack(&farm->store, &request->job, span_of_bytes(output),
                           rpc->arena, &request->reply.result, &err) < 0)
    return rpc_fail(rpc, GRPC_STATUS_DATA_LOSS, "%s", err.text);
  return FARM_ANSWERED;
}

static bool may_follow_manifest(const struct request *request) {
  const struct endpoint *endpoint = &request->farm->endpoint;
  // Some farms learn a result only by executing its action.
  return request->message->seeks_manifest &&
         (!request->message->must_share || !endpoint->executes ||
          endpoint->takes_results);
}

static void on_start(void *context) {
  const struct request *request = context;
  request->send(&(struct farm_reply){request->message->id, FARM_STARTED});
}

// Each of these returns a farm_answer, or -1 if a call has failed.

static int look_up(struct request *request) {
  const struct endpoint *endpoint = &request->farm->endpoint;
  Reapi__ActionResult *result = NULL;
  if (action_cache_get(endpoint, request->rpc, &request->action, &result) < 0)
    return -1;
  int answer = result ? receive_output(request, result) : FARM_MISSED;
  // An entry whose output has been evicted is an ordinary miss. Any other bad
  // one is too if an execution can replace it, and that is retried and
  // reported.
  if (answer < 0 && (request->rpc->failure.status == GRPC_STATUS_NOT_FOUND ||
                     (endpoint->executes && !request->rpc->failure.is_outage)))
    answer = FARM_MISSED;
  if (answer != FARM_MISSED)
    return answer;
  request->reply.has_manifest =
      may_follow_manifest(request) &&
      manifest_fetch(request->farm, request->rpc, &request->job);
  return endpoint->executes ? FARM_MISSED : FARM_DECLINED;
}

static int execute(struct request *request) {
  struct endpoint *endpoint = &request->farm->endpoint;
  struct execution execution = {request->skip_cache, on_start, request};
  if (execution_run(endpoint, request->rpc, &request->action, &execution) < 0) {
    // Servers report an evicted input in many ways, so suspect it every time.
    cas_forget(endpoint->cas, &request->action.contents);
    return -1;
  }
  request->reply.executed |= !execution.cached;
  return receive_output(request, execution.result);
}

static int publish(struct request *request) {
  struct farm *farm = request->farm;
  const struct job *job = &request->job;
  GBytes *output = action_output_pack(&farm->store, job,
                                      &(struct job_result){.key = job->key});
  if (!output)
    return FARM_DECLINED;
  request->output = content_of(arena_take(request->rpc->arena, output));
  if (action_cache_put(&farm->endpoint, request->rpc, &request->action,
                       ACTION_OUTPUT, &request->output) == 0 &&
      action_cache_confirm(&farm->endpoint, request->rpc, &request->action) ==
          0)
    return FARM_PUBLISHED;
  // Many farms let a client read and not write.
  return rpc_was_refused(request->rpc) ? FARM_DECLINED : -1;
}

// Adds the files that the job has asked for, if the link's table has them.
static bool add_wanted_files(struct request *request) {
  struct job *job = &request->job;
  size_t had = job->files.count;
  FOR_EACH (name, request->reply.result.want.names) {
    const struct file *file =
        file_find(request->known.files.at, request->known.files.count, *name);
    if (!file)
      return false;
    if (!file_find(job->files.at, job->files.count, *name))
      list_push(request->rpc->arena, job->files, *file);
  }
  return job->files.count > had;
}

static int attempt(struct request *request) {
  static int (*const verbs[])(struct request *) = {[FARM_LOOK_UP] = look_up,
                                                   [FARM_EXECUTE] = execute,
                                                   [FARM_PUBLISH] = publish};
  struct endpoint *endpoint = &request->farm->endpoint;
  enum farm_verb verb = request->message->verb;
  if (endpoint_get_capabilities(endpoint, request->rpc) < 0)
    return -1;
  if (verb == FARM_PUBLISH && !endpoint->takes_results)
    return FARM_DECLINED;
  int answer;
  do {
    if (!make_action(request))
      return FARM_ANSWERED;
    answer = verbs[verb](request);
  } while (answer == FARM_ANSWERED && add_wanted_files(request));
  // The error in a job is a local worker's to report.
  const struct job_result *result = &request->reply.result;
  return answer == FARM_ANSWERED && result->outcome != OUTCOME_OK &&
                 !result->want.names.count
             ? FARM_DECLINED
             : answer;
}

static enum farm_answer attempt_with_retries(struct request *request) {
  struct rpc_context *rpc = request->rpc;
  int answer = attempt(request);
  request->skip_cache = true;
  struct backoff backoff = {0};
  while (answer < 0 && rpc_should_retry(rpc, &backoff))
    answer = attempt(request);
  if (answer >= 0)
    return answer;
  request->reply.reason = rpc->failure.err.text;
  if (!rpc->failure.is_outage)
    return FARM_FAILED;
  return request->message->verb == FARM_EXECUTE && rpc_was_refused(rpc)
             ? FARM_REFUSED
             : FARM_DOWN;
}

// A header must be short, and a message's text must be UTF-8.
static char *header_text(struct arena *arena, const char *text) {
  enum { LIMIT_BYTES = 200 };
  g_autofree char *valid =
      g_utf8_make_valid(text, (gssize)strnlen(text, LIMIT_BYTES));
  return arena_text(arena, span_of_text(valid));
}

static void set_metadata(struct request *request) {
  const struct farm_request *message = request->message;
  const struct job *job = &request->job;
  struct arena *arena = request->rpc->arena;
  Reapi__RequestMetadata *metadata = &request->rpc->metadata;
  metadata->tool_invocation_id = header_text(arena, message->link_id);
  metadata->correlated_invocations_id = header_text(
      arena, *message->build_id ? message->build_id : message->link_id);
  metadata->action_mnemonic =
      job->kind == JOB_BACKEND ? "LtoBackend" : "LtoCodegen";
  if (job->modules.count)
    metadata->target_id = header_text(arena, job->modules.at[0].name);
}

static bool read_job(struct request *request) {
  struct job *job = &request->job;
  struct error ignored;
  if (record_decode(&job_schema, request->message->job, request->rpc->arena,
                    job, &ignored) < 0)
    return false;
  request->known.files.at = job->files.at;
  request->known.files.count = job->files.count;
  job->files.at = NULL;
  job->files.count = 0;
  job->verify = false;
  set_metadata(request);
  return true;
}

void request_serve(struct farm *farm, struct rpc_context *rpc,
                   const struct farm_request *message, reply_fn *send) {
  struct request request = {farm, rpc, message, send, {message->id}};
  struct farm_reply *reply = &request.reply;
  reply->answer =
      read_job(&request) ? attempt_with_retries(&request) : FARM_DECLINED;
  reply->sent_bytes = rpc->sent_bytes;
  reply->received_bytes = rpc->received_bytes;
  send(reply);
  if (reply->answer == FARM_PUBLISHED ||
      (reply->answer == FARM_ANSWERED && reply->executed &&
       reply->result.outcome == OUTCOME_OK))
    manifest_publish(farm, rpc, &request.job, &request.output);
}
