#include "daemon/farm/reapi/rpc.h"

#include <grpc/byte_buffer_reader.h>

enum {
  // A farm's machine may be this much slower or busier than ours.
  PATIENCE_FACTOR = 10,
  BACKLOG_LIMIT_MS = 15 * 1000,
};

// One call in progress.
struct call {
  struct rpc_context *rpc;
  grpc_completion_queue *queue;
  int64_t started_us;
  bool timed_out;
};

static int64_t silence_left_us(const struct call *call) {
  const struct connection *connection = call->rpc->connection;
  int64_t heard_us = connection->heard_us;
  // A farm with no queue runs all actions at once, and is long in ending any.
  uint64_t backlog_ms = connection->backlog_ms;
  uint64_t work_ms =
      MAX(call->rpc->expected_ms, MIN(backlog_ms, BACKLOG_LIMIT_MS));
  uint64_t allowed_ms = connection->timeout_ms + (work_ms * PATIENCE_FACTOR);
  return MAX(heard_us, call->started_us) + ((int64_t)allowed_ms * 1000) -
         g_get_monotonic_time();
}

// Runs a batch of operations to its end, and says whether it succeeded.
static bool perform(struct call *call, const grpc_op *operations,
                    size_t count) {
  if (grpc_call_start_batch(call->rpc->call, operations, count, call, NULL))
    return false;
  for (;;) {
    int64_t left_us = silence_left_us(call);
    if (left_us <= 0) {
      call->timed_out = true;
      grpc_call_cancel(call->rpc->call, NULL);
    }
    grpc_event event = grpc_completion_queue_next(
        call->queue, gpr_time_from_micros(MAX(left_us, 1000), GPR_TIMESPAN),
        NULL);
    if (event.type == GRPC_OP_COMPLETE)
      return event.success;
  }
}

static bool send_request(struct call *call, const ProtobufCMessage *request,
                         bool first, bool last) {
  struct connection *connection = call->rpc->connection;
  grpc_slice slice =
      grpc_slice_malloc(protobuf_c_message_get_packed_size(request));
  call->rpc->sent_bytes +=
      protobuf_c_message_pack(request, GRPC_SLICE_START_PTR(slice));
  grpc_byte_buffer *buffer = grpc_raw_byte_buffer_create(&slice, 1);
  grpc_slice_unref(slice);
  grpc_op operations[] = {
      {GRPC_OP_SEND_INITIAL_METADATA,
       .data.send_initial_metadata = {connection->headers.count,
                                      connection->headers.at}},
      {GRPC_OP_SEND_MESSAGE, .data.send_message = {buffer}},
      {GRPC_OP_SEND_CLOSE_FROM_CLIENT}};
  bool sent = perform(call, operations + !first, 1U + first + last);
  grpc_byte_buffer_destroy(buffer);
  // Flow control lets a long upload advance only as the farm takes it.
  if (sent && !first)
    connection->heard_us = g_get_monotonic_time();
  return sent;
}

static int deliver(struct rpc_context *rpc, grpc_byte_buffer *buffer,
                   response_fn on_response, void *context) {
  grpc_byte_buffer_reader reader;
  grpc_byte_buffer_reader_init(&reader, buffer);
  grpc_slice slice = grpc_byte_buffer_reader_readall(&reader);
  grpc_byte_buffer_reader_destroy(&reader);
  grpc_byte_buffer_destroy(buffer);
  rpc->connection->heard_us = g_get_monotonic_time();
  rpc->received_bytes += GRPC_SLICE_LENGTH(slice);
  int rc = on_response(
      rpc, span_of(GRPC_SLICE_START_PTR(slice), GRPC_SLICE_LENGTH(slice)),
      context);
  grpc_slice_unref(slice);
  return rc;
}

// Fails only if `on_response` does. The call's status tells of the rest.
static int receive_responses(struct call *call, response_fn on_response,
                             void *context) {
  grpc_metadata_array headers = {0};
  int rc = 0;
  for (bool first = true; rc == 0; first = false) {
    grpc_byte_buffer *buffer = NULL;
    grpc_op operations[] = {
        {GRPC_OP_RECV_MESSAGE, .data.recv_message = {&buffer}},
        {GRPC_OP_RECV_INITIAL_METADATA,
         .data.recv_initial_metadata = {&headers}}};
    perform(call, operations, 1U + first);
    if (!buffer)
      break;
    rc = deliver(call->rpc, buffer, on_response, context);
  }
  grpc_metadata_array_destroy(&headers);
  return rc;
}

static int receive_status(struct call *call, const char *method) {
  struct rpc_context *rpc = call->rpc;
  grpc_metadata_array trailers = {0};
  grpc_status_code status = GRPC_STATUS_UNKNOWN;
  grpc_slice details = grpc_empty_slice();
  grpc_op operation = {
      GRPC_OP_RECV_STATUS_ON_CLIENT,
      .data.recv_status_on_client = {&trailers, &status, &details}};
  perform(call, &operation, 1);
  if (call->timed_out)
    rpc_fail(rpc, GRPC_STATUS_DEADLINE_EXCEEDED,
             "it was silent for longer than remote_timeout");
  else if (status != GRPC_STATUS_OK)
    rpc_fail(rpc, status, "%s failed with status %d: %.*s",
             strrchr(method, '/') + 1, status, (int)GRPC_SLICE_LENGTH(details),
             (const char *)GRPC_SLICE_START_PTR(details));
  grpc_slice_unref(details);
  grpc_metadata_array_destroy(&trailers);
  return call->timed_out || status != GRPC_STATUS_OK ? -1 : 0;
}

static void set_call(struct rpc_context *rpc, grpc_call *call) {
  g_mutex_lock(&rpc->lock);
  g_clear_pointer(&rpc->call, grpc_call_unref); // This cancels it too.
  rpc->call = call;
  if (call && rpc->cancelled)
    grpc_call_cancel(call, NULL);
  g_mutex_unlock(&rpc->lock);
}

int rpc_stream(struct rpc_context *rpc, const char *method,
               void *const *requests, size_t count, response_fn on_response,
               void *context) {
  struct call call = {rpc, grpc_completion_queue_create_for_next(NULL),
                      g_get_monotonic_time()};
  set_call(rpc, grpc_channel_create_call(
                    rpc->connection->grpc, NULL, GRPC_PROPAGATE_DEFAULTS,
                    call.queue, grpc_slice_from_static_string(method), NULL,
                    gpr_inf_future(GPR_CLOCK_MONOTONIC), NULL));
  // A server may answer early, as for a blob that it already has.
  for (size_t i = 0; i < count; i++)
    if (!send_request(&call, requests[i], i == 0, i + 1 == count))
      break;
  int rc = receive_responses(&call, on_response, context);
  if (rc == 0)
    rc = receive_status(&call, method);
  set_call(rpc, NULL);
  grpc_completion_queue_shutdown(call.queue);
  grpc_completion_queue_destroy(call.queue);
  return rc;
}

static void *allocate(void *arena, size_t size) {
  return arena_alloc(arena, 1, size);
}

static void keep(void *arena G_GNUC_UNUSED, void *memory G_GNUC_UNUSED) {}

void *rpc_unpack(struct rpc_context *rpc,
                 const ProtobufCMessageDescriptor *type, struct span data) {
  ProtobufCAllocator allocator = {allocate, keep, rpc->arena};
  void *message =
      protobuf_c_message_unpack(type, &allocator, data.size, data.data);
  if (!message)
    rpc_fail(rpc, GRPC_STATUS_DATA_LOSS, "it sent a malformed %s",
             type->short_name);
  return message;
}

struct answer {
  const ProtobufCMessageDescriptor *type;
  void *message;
};

static int on_answer(struct rpc_context *rpc, struct span response,
                     void *context) {
  struct answer *answer = context;
  if (answer->message)
    return rpc_fail(rpc, GRPC_STATUS_DATA_LOSS, "it answered a call twice");
  answer->message = rpc_unpack(rpc, answer->type, response);
  return answer->message ? 0 : -1;
}

void *rpc_call(struct rpc_context *rpc, const char *method, void *request,
               const ProtobufCMessageDescriptor *response_type) {
  struct answer answer = {response_type};
  if (rpc_stream(rpc, method, &request, 1, on_answer, &answer) < 0)
    return NULL;
  if (!answer.message)
    rpc_fail(rpc, GRPC_STATUS_DATA_LOSS, "it left a call unanswered");
  return answer.message;
}
