#include "daemon/farm/reapi/endpoint.h"

#include "daemon/farm/reapi/key_values.h"

enum {
  DIGEST_FUNCTION_SHA256 = 1,
  STAGE_CACHE_CHECK = 1,
  STAGE_QUEUED = 2,
  RESUME_LIMIT = 3,
  STDERR_LIMIT_BYTES = 64 << 10,
};

int endpoint_init(struct endpoint *endpoint, const struct settings *settings,
                  struct error *err) {
  *endpoint =
      (struct endpoint){(char *)settings->of[SETTING_REMOTE_INSTANCE].text,
                        REAPI__PLATFORM__INIT};
  g_mutex_init(&endpoint->lock);
  struct key_values pairs;
  if (key_values_parse(settings, SETTING_REMOTE_PLATFORM, &pairs, err) < 0)
    return -1;
  LIST(Reapi__Property *) properties = {0};
  FOR_EACH (pair, pairs.items) {
    Reapi__Property *property =
        arena_alloc(settings->arena, 1, sizeof *property);
    reapi__property__init(property);
    property->name = pair->name;
    property->value = pair->value;
    list_push(settings->arena, properties, property);
  }
  endpoint->platform.properties = properties.at;
  endpoint->platform.n_properties = properties.count;
  return 0;
}

static bool knows_sha256(const Reapi__CacheCapabilities *cache) {
  for (size_t i = 0; cache && i < cache->n_digest_functions; i++)
    if (cache->digest_functions[i] == DIGEST_FUNCTION_SHA256)
      return true;
  return false;
}

static int ask_capabilities(struct endpoint *endpoint,
                            struct rpc_context *rpc) {
  Reapi__GetCapabilitiesRequest request = REAPI__GET_CAPABILITIES_REQUEST__INIT;
  request.instance_name = endpoint->instance;
  Reapi__ServerCapabilities *offer =
      rpc_call(rpc, REAPI_SERVICE "Capabilities/GetCapabilities", &request,
               &reapi__server_capabilities__descriptor);
  if (!offer)
    return -1;
  if (!knows_sha256(offer->cache))
    return rpc_fail(rpc, GRPC_STATUS_UNIMPLEMENTED,
                    "it does not name blobs by SHA-256");
  endpoint->minor_version =
      offer->high_api_version ? offer->high_api_version->minor : 0;
  endpoint->executes = offer->execution && offer->execution->exec_enabled;
  endpoint->takes_results =
      offer->cache->action_cache && offer->cache->action_cache->update_enabled;
  endpoint->cas =
      cas_new(endpoint->instance, offer->cache->max_batch_total_size_bytes);
  return 0;
}

int endpoint_get_capabilities(struct endpoint *endpoint,
                              struct rpc_context *rpc) {
  g_mutex_lock(&endpoint->lock);
  int rc = endpoint->cas ? 0 : ask_capabilities(endpoint, rpc);
  g_mutex_unlock(&endpoint->lock);
  return rc;
}

struct action action_make(const struct endpoint *endpoint, struct arena *arena,
                          struct command command, struct tree *inputs) {
  Reapi__Platform *platform = endpoint->platform.n_properties
                                  ? (Reapi__Platform *)&endpoint->platform
                                  : NULL;
  Reapi__Command message = REAPI__COMMAND__INIT;
  message.arguments = command.arguments;
  message.n_arguments = g_strv_length(command.arguments);
  message.platform = platform;
  if (endpoint->minor_version >= 1) {
    message.output_paths = &command.output;
    message.n_output_paths = 1;
  } else {
    message.output_files = &command.output;
    message.n_output_files = 1;
  }
  struct content root = tree_finish(inputs, arena);
  struct content encoded = tree_add_message(inputs, arena, &message);
  Reapi__Action action = REAPI__ACTION__INIT;
  action.command_digest = content_digest(&encoded, arena);
  action.input_root_digest = content_digest(&root, arena);
  action.platform = endpoint->minor_version >= 2 ? platform : NULL;
  struct content id = tree_add_message(inputs, arena, &action);
  return (struct action){id, inputs->contents};
}

int endpoint_look_up(const struct endpoint *endpoint, struct rpc_context *rpc,
                     const struct action *action,
                     Reapi__ActionResult **result) {
  Reapi__GetActionResultRequest request =
      REAPI__GET_ACTION_RESULT_REQUEST__INIT;
  request.instance_name = endpoint->instance;
  request.action_digest = content_digest(&action->id, rpc->arena);
  *result = rpc_call(rpc, REAPI_SERVICE "ActionCache/GetActionResult", &request,
                     &reapi__action_result__descriptor);
  if (!*result)
    return rpc->status == GRPC_STATUS_NOT_FOUND ? 0 : -1;
  if ((*result)->exit_code)
    *result = NULL;
  return 0;
}

static void *unpack_any(struct rpc_context *rpc,
                        const ProtobufCMessageDescriptor *type,
                        const Reapi__Any *any) {
  return rpc_unpack(rpc, type,
                    any ? span_of(any->value.data, any->value.len)
                        : span_of_text(""));
}

// A server with no queue, such as justbuild, may name no stage.
static bool is_running(struct rpc_context *rpc,
                       const Reapi__Operation *operation) {
  const Reapi__ExecuteOperationMetadata *metadata = unpack_any(
      rpc, &reapi__execute_operation_metadata__descriptor, operation->metadata);
  return !operation->done &&
         (!metadata || (metadata->stage != STAGE_CACHE_CHECK &&
                        metadata->stage != STAGE_QUEUED));
}

struct following {
  const struct execution *execution;
  Reapi__Operation *latest;
  bool has_started;
};

static int on_operation(struct rpc_context *rpc, struct span response,
                        void *context) {
  struct following *following = context;
  Reapi__Operation *operation =
      rpc_unpack(rpc, &reapi__operation__descriptor, response);
  if (!operation)
    return -1;
  following->latest = operation;
  if (!following->has_started && is_running(rpc, operation)) {
    following->has_started = true;
    following->execution->on_start(following->execution->context);
  }
  return 0;
}

// Follows an operation to its end, across streams that break or end early.
static Reapi__Operation *run(struct rpc_context *rpc,
                             Reapi__ExecuteRequest *request,
                             const struct execution *execution) {
  struct following following = {execution};
  int rc = rpc_stream(rpc, REAPI_SERVICE "Execution/Execute",
                      (void *[]){request}, 1, on_operation, &following);
  for (int resumed = 0; following.latest; resumed++) {
    if (following.latest->done)
      return following.latest;
    if (resumed == RESUME_LIMIT ||
        (rc < 0 && rpc->status != GRPC_STATUS_UNAVAILABLE))
      break;
    Reapi__WaitExecutionRequest wait = REAPI__WAIT_EXECUTION_REQUEST__INIT;
    wait.name = following.latest->name;
    rc = rpc_stream(rpc, REAPI_SERVICE "Execution/WaitExecution",
                    (void *[]){&wait}, 1, on_operation, &following);
  }
  if (rc == 0)
    rpc_fail(rpc, GRPC_STATUS_ABORTED, "it left an action unfinished");
  return NULL;
}

static int fail_with_stderr(const struct endpoint *endpoint,
                            struct rpc_context *rpc,
                            const Reapi__ActionResult *result) {
  struct span text = span_of(result->stderr_raw.data, result->stderr_raw.len);
  struct content content;
  g_autoptr(GBytes) stored = NULL;
  if (content_parse(rpc, result->stderr_digest, &content) == 0 &&
      content.size && content.size <= STDERR_LIMIT_BYTES)
    stored = cas_download(endpoint->cas, rpc, &content);
  if (stored)
    text = span_of_bytes(stored);
  return rpc_fail(rpc, GRPC_STATUS_ABORTED, "an action exited with %d%s%s",
                  result->exit_code, text.size ? ": " : "",
                  arena_text(rpc->arena, text));
}

static int check_status(struct rpc_context *rpc, const Reapi__Status *status) {
  if (!status || !status->code)
    return 0;
  return rpc_fail(rpc, (grpc_status_code)status->code,
                  "an action failed with status %d: %s", status->code,
                  status->message);
}

int endpoint_execute(const struct endpoint *endpoint, struct rpc_context *rpc,
                     const struct action *action, struct execution *execution) {
  Reapi__ExecuteRequest request = REAPI__EXECUTE_REQUEST__INIT;
  request.instance_name = endpoint->instance;
  request.skip_cache_lookup = execution->skip_cache;
  request.action_digest = content_digest(&action->id, rpc->arena);
  if (cas_upload(endpoint->cas, rpc, &action->contents) < 0)
    return -1;
  Reapi__Operation *operation = run(rpc, &request, execution);
  if (!operation || check_status(rpc, operation->error) < 0)
    return -1;
  Reapi__ExecuteResponse *response = unpack_any(
      rpc, &reapi__execute_response__descriptor, operation->response);
  if (!response || check_status(rpc, response->status) < 0)
    return -1;
  if (!response->result)
    return rpc_fail(rpc, GRPC_STATUS_DATA_LOSS, "an action has no result");
  if (response->result->exit_code)
    return fail_with_stderr(endpoint, rpc, response->result);
  execution->result = response->result;
  execution->cached = response->cached_result;
  return 0;
}

static int update(const struct endpoint *endpoint, struct rpc_context *rpc,
                  const struct action *action, const char *name,
                  const struct content *output) {
  // Of the action's contents the API asks only for the last two, its command
  // and itself. So a server that only caches never gets bitcode or the worker.
  const struct content *end =
      action->contents.items.at + action->contents.items.count;
  struct content needed[] = {*output, end[-2], end[-1]};
  struct contents contents = {{needed, G_N_ELEMENTS(needed)}};
  cas_forget(endpoint->cas, &contents);
  if (cas_upload(endpoint->cas, rpc, &contents) < 0)
    return -1;
  Reapi__ActionResult result = REAPI__ACTION_RESULT__INIT;
  result.output_files = (Reapi__Node *[]){node_new(rpc->arena, name, needed)};
  result.n_output_files = 1;
  Reapi__UpdateActionResultRequest request =
      REAPI__UPDATE_ACTION_RESULT_REQUEST__INIT;
  request.instance_name = endpoint->instance;
  request.action_digest = content_digest(&action->id, rpc->arena);
  request.action_result = &result;
  return rpc_call(rpc, REAPI_SERVICE "ActionCache/UpdateActionResult", &request,
                  &reapi__action_result__descriptor)
             ? 0
             : -1;
}

int endpoint_publish(struct endpoint *endpoint, struct rpc_context *rpc,
                     const struct action *action, const char *name,
                     const struct content *output) {
  int rc = update(endpoint, rpc, action, name, output);
  if (rc < 0 && rpc_was_refused(rpc))
    endpoint->takes_results = false;
  return rc;
}

int result_find_output(struct rpc_context *rpc,
                       const Reapi__ActionResult *result, const char *name,
                       struct content *out) {
  for (size_t i = 0; i < result->n_output_files; i++)
    if (strcmp(result->output_files[i]->name, name) == 0)
      return content_parse(rpc, result->output_files[i]->digest, out);
  return rpc_fail(rpc, GRPC_STATUS_DATA_LOSS, "an action wrote no %s", name);
}
