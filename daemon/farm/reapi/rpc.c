#include "daemon/farm/reapi/rpc.h"

#include <grpc/byte_buffer_reader.h>

#define METADATA_HEADER "build.bazel.remote.execution.v2.requestmetadata-bin"
#define STATUS_TRAILER "grpc-status-details-bin"

enum silence { SILENCE_NONE, SILENCE_OF_CALL, SILENCE_OF_FARM };

// One call in progress.
struct call {
  struct rpc_context *rpc;
  grpc_completion_queue *queue;
  int64_t heard_us; // When it began, or last got somewhere.
  enum silence ended_by;
};

static void note_progress(struct call *call) {
  call->heard_us = g_get_monotonic_time();
  call->rpc->connection->heard_us = call->heard_us;
}

// The farm may be silent for remote_timeout. While it answers other calls, this
// one may be silent for as much longer as an action may run.
static int64_t silence_left_us(const struct call *call, enum silence *which) {
  const struct connection *connection = call->rpc->connection;
  int64_t heard_us = connection->heard_us;
  int64_t farm_us = MAX(heard_us, call->heard_us);
  int64_t own_us =
      call->heard_us + (int64_t)(connection->action_timeout_ms * 1000);
  bool is_own = connection->action_timeout_ms && own_us < farm_us;
  *which = is_own ? SILENCE_OF_CALL : SILENCE_OF_FARM;
  return (is_own ? own_us : farm_us) +
         (int64_t)(connection->timeout_ms * 1000) - g_get_monotonic_time();
}

// Runs a batch of operations to its end, and says whether it succeeded.
static bool perform(struct call *call, const grpc_op *operations,
                    size_t count) {
  if (grpc_call_start_batch(call->rpc->call, operations, count, call, NULL))
    return false;
  for (;;) {
    enum silence which;
    int64_t left_us = silence_left_us(call, &which);
    if (left_us <= 0 && !call->ended_by) {
      call->ended_by = which;
      grpc_call_cancel(call->rpc->call, NULL);
    }
    grpc_event event = grpc_completion_queue_next(
        call->queue, gpr_time_from_micros(MAX(left_us, 1000), GPR_TIMESPAN),
        NULL);
    if (event.type == GRPC_OP_COMPLETE)
      return event.success;
  }
}

static grpc_slice pack(const ProtobufCMessage *message) {
  grpc_slice slice =
      grpc_slice_malloc(protobuf_c_message_get_packed_size(message));
  protobuf_c_message_pack(message, GRPC_SLICE_START_PTR(slice));
  return slice;
}

static struct span span_of_slice(const grpc_slice *slice) {
  return span_of(GRPC_SLICE_START_PTR(*slice), GRPC_SLICE_LENGTH(*slice));
}

static bool send_request(struct call *call, const ProtobufCMessage *request,
                         bool first, bool last) {
  struct rpc_context *rpc = call->rpc;
  LIST(grpc_metadata) headers = {0};
  grpc_slice metadata = pack(&rpc->metadata.base);
  list_push(rpc->arena, headers,
            (grpc_metadata){grpc_slice_from_static_string(METADATA_HEADER),
                            metadata});
  FOR_EACH (header, rpc->connection->headers)
    list_push(rpc->arena, headers, *header);
  grpc_slice slice = pack(request);
  rpc->sent_bytes += GRPC_SLICE_LENGTH(slice);
  grpc_byte_buffer *buffer = grpc_raw_byte_buffer_create(&slice, 1);
  grpc_slice_unref(slice);
  grpc_op operations[] = {
      {GRPC_OP_SEND_INITIAL_METADATA,
       .data.send_initial_metadata = {headers.count, headers.at}},
      {GRPC_OP_SEND_MESSAGE, .data.send_message = {buffer}},
      {GRPC_OP_SEND_CLOSE_FROM_CLIENT}};
  bool sent = perform(call, operations + !first, 1U + first + last);
  grpc_byte_buffer_destroy(buffer);
  grpc_slice_unref(metadata);
  // Flow control lets a long upload advance only as the farm takes it.
  if (sent && !first)
    note_progress(call);
  return sent;
}

static int deliver(struct rpc_context *rpc, grpc_byte_buffer *buffer,
                   response_fn on_response, void *context) {
  grpc_byte_buffer_reader reader;
  grpc_byte_buffer_reader_init(&reader, buffer);
  grpc_slice slice = grpc_byte_buffer_reader_readall(&reader);
  grpc_byte_buffer_reader_destroy(&reader);
  grpc_byte_buffer_destroy(buffer);
  rpc->received_bytes += GRPC_SLICE_LENGTH(slice);
  int rc = on_response(rpc, span_of_slice(&slice), context);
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
    note_progress(call);
    rc = deliver(call->rpc, buffer, on_response, context);
  }
  grpc_metadata_array_destroy(&headers);
  return rc;
}

static void *allocate(void *arena, size_t size) {
  return arena_alloc(arena, 1, size);
}

static void keep(void *arena G_GNUC_UNUSED, void *memory G_GNUC_UNUSED) {}

static void *unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                    struct span data) {
  ProtobufCAllocator allocator = {allocate, keep, arena};
  return protobuf_c_message_unpack(type, &allocator, data.size, data.data);
}

// Adds to the last failure when the farm wants the next try, if it says so.
static void read_retry_info(struct rpc_context *rpc,
                            const Reapi__Status *status) {
  for (size_t i = 0; status && i < status->n_details; i++) {
    const Reapi__Any *detail = status->details[i];
    if (!g_str_has_suffix(detail->type_url, "/google.rpc.RetryInfo"))
      continue;
    const Reapi__RetryInfo *info =
        unpack(rpc->arena, &reapi__retry_info__descriptor,
               span_of(detail->value.data, detail->value.len));
    if (!info || !info->retry_delay)
      continue;
    rpc->failure.has_retry_delay = true;
    rpc->failure.retry_delay_ms =
        ((uint64_t)CLAMP(info->retry_delay->seconds, 0, INT32_MAX) * 1000) +
        (MAX(info->retry_delay->nanos, 0) / 1000000);
    rpc->failure.is_outage = rpc_was_refused(rpc); // It is busy, not gone.
  }
}

int rpc_check_status(struct rpc_context *rpc, const char *what,
                     const Reapi__Status *status) {
  if (!status || !status->code)
    return 0;
  rpc_fail(rpc, (grpc_status_code)status->code, "%s failed with status %d: %s",
           what, status->code, status->message);
  read_retry_info(rpc, status);
  return -1;
}

static void read_trailers(struct rpc_context *rpc,
                          const grpc_metadata_array *trailers) {
  for (size_t i = 0; i < trailers->count; i++)
    if (grpc_slice_str_cmp(trailers->metadata[i].key, STATUS_TRAILER) == 0)
      read_retry_info(rpc, unpack(rpc->arena, &reapi__status__descriptor,
                                  span_of_slice(&trailers->metadata[i].value)));
}

static void fail_for_silence(const struct call *call, const char *name) {
  struct rpc_context *rpc = call->rpc;
  if (call->ended_by == SILENCE_OF_FARM)
    rpc_fail(rpc, GRPC_STATUS_DEADLINE_EXCEEDED,
             "it was silent for longer than remote_timeout");
  else
    rpc_fail(rpc, GRPC_STATUS_DEADLINE_EXCEEDED,
             "%s was silent for longer than remote_action_timeout", name);
  rpc->failure.is_final = true;
  rpc->failure.is_outage = call->ended_by == SILENCE_OF_FARM;
}

static int receive_status(struct call *call, const char *method) {
  const char *name = strrchr(method, '/') + 1;
  grpc_metadata_array trailers = {0};
  grpc_status_code status = GRPC_STATUS_UNKNOWN;
  grpc_slice details = grpc_empty_slice();
  grpc_op operation = {
      GRPC_OP_RECV_STATUS_ON_CLIENT,
      .data.recv_status_on_client = {&trailers, &status, &details}};
  perform(call, &operation, 1);
  if (call->ended_by) {
    fail_for_silence(call, name);
  } else if (status != GRPC_STATUS_OK) {
    rpc_fail(call->rpc, status, "%s failed with status %d: %.*s", name, status,
             (int)GRPC_SLICE_LENGTH(details),
             (const char *)GRPC_SLICE_START_PTR(details));
    read_trailers(call->rpc, &trailers);
  }
  // A miss is the only answer that a cold link's look-ups get.
  if (status == GRPC_STATUS_NOT_FOUND)
    note_progress(call);
  grpc_slice_unref(details);
  grpc_metadata_array_destroy(&trailers);
  return call->ended_by || status != GRPC_STATUS_OK ? -1 : 0;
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

void *rpc_unpack(struct rpc_context *rpc,
                 const ProtobufCMessageDescriptor *type, struct span data) {
  void *message = unpack(rpc->arena, type, data);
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
