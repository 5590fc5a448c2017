#include "daemon/farm/reapi/execution.h"

enum {
  STAGE_CACHE_CHECK = 1,
  STAGE_QUEUED = 2,
  HEALTHY_STREAM_US = G_USEC_PER_SEC,
  STDERR_LIMIT_BYTES = 64 << 10,
};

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

static Reapi__OperationName name_of(const Reapi__Operation *operation) {
  Reapi__OperationName name = REAPI__OPERATION_NAME__INIT;
  name.name = operation->name;
  return name;
}

// A server need not offer this call, so its answer does not matter.
static void cancel(const struct rpc_context *abandoned,
                   const Reapi__Operation *operation) {
  auto_rpc_context rpc;
  rpc_context_init(&rpc, abandoned->connection);
  rpc.metadata = abandoned->metadata;
  Reapi__OperationName name = name_of(operation);
  rpc_call(&rpc, "/google.longrunning.Operations/CancelOperation", &name,
           &reapi__empty__descriptor);
}

// These are how gRPC reports a stream that a gateway has cut.
static bool was_cut(const struct rpc_failure *failure) {
  return failure->status == GRPC_STATUS_UNAVAILABLE ||
         failure->status == GRPC_STATUS_DEADLINE_EXCEEDED ||
         failure->status == GRPC_STATUS_INTERNAL;
}

// Follows an operation to its end, across streams that break or end early.
static Reapi__Operation *follow(struct rpc_context *rpc,
                                Reapi__ExecuteRequest *request,
                                const struct execution *execution) {
  struct following following = {execution};
  struct backoff backoff = {0};
  int rc = rpc_stream(rpc, REAPI_SERVICE "Execution/Execute",
                      (void *[]){request}, 1, on_operation, &following);
  while (following.latest && !following.latest->done) {
    const Reapi__Operation *before = following.latest;
    if (rc == 0)
      rpc_fail(rpc, GRPC_STATUS_INTERNAL, "it left an action unfinished");
    if (!was_cut(&rpc->failure) || !rpc_should_retry(rpc, &backoff)) {
      if (!rpc->failure.is_outage || rpc_is_cancelled(rpc))
        cancel(rpc, before);
      return NULL;
    }
    Reapi__OperationName name = name_of(before);
    int64_t resumed_us = g_get_monotonic_time();
    rc = rpc_stream(rpc, REAPI_SERVICE "Execution/WaitExecution",
                    (void *[]){&name}, 1, on_operation, &following);
    // A long queue may outlast any number of streams.
    if (following.latest != before &&
        g_get_monotonic_time() - resumed_us >= HEALTHY_STREAM_US)
      backoff = (struct backoff){0};
  }
  if (rc == 0 && !following.latest)
    rpc_fail(rpc, GRPC_STATUS_INTERNAL, "it left an action unfinished");
  return following.latest;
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

// Whatever its code, an action's status says nothing about other actions.
static int check_status(struct rpc_context *rpc, const Reapi__Status *status) {
  if (rpc_check_status(rpc, "an action", status) == 0)
    return 0;
  rpc->failure.is_outage = false;
  rpc->failure.is_final |= status->code == GRPC_STATUS_DEADLINE_EXCEEDED;
  return -1;
}

int execution_run(struct endpoint *endpoint, struct rpc_context *rpc,
                  const struct action *action, struct execution *execution) {
  Reapi__ExecuteRequest request = REAPI__EXECUTE_REQUEST__INIT;
  request.instance_name = endpoint->instance;
  request.skip_cache_lookup = execution->skip_cache;
  request.digest_function = REAPI__DIGEST_FUNCTION__SHA256;
  request.action_digest = content_digest(&action->id, rpc->arena);
  if (cas_upload(endpoint->cas, rpc, &action->contents) < 0)
    return -1;
  endpoint->executions++;
  Reapi__Operation *operation = follow(rpc, &request, execution);
  endpoint->executions--;
  // A server with no queue says this when all of its executors are busy.
  if (!operation && rpc->failure.status == GRPC_STATUS_UNAVAILABLE &&
      rpc->failure.is_outage)
    rpc->failure.is_outage = !endpoint_ping(endpoint);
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
