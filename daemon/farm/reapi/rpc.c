#include "daemon/farm/reapi/rpc.h"

#include "proto/base/io.h"

#include <grpc/byte_buffer_reader.h>
#include <grpc/grpc_security.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
  ATTEMPTS = 3,
  FIRST_PAUSE_MS = 100,
  // A farm's machine may be this much slower or busier than ours.
  PATIENCE_FACTOR = 10,
  BACKLOG_LIMIT_MS = 15 * 1000,
  RESPONSE_LIMIT_BYTES = 16 << 20,
  FAILURE_LIMIT_CHARACTERS = 400,
};

struct connection {
  grpc_channel *grpc;
  LIST(grpc_metadata) headers;
  GPtrArray *secrets; // The words of the headers' values.
  uint64_t timeout_ms;
  _Atomic uint64_t backlog_ms; // What all trips expect.
  _Atomic int64_t heard_us;    // When any call last got somewhere.
};

static int compare_pairs(const void *a, const void *b) {
  const struct pair *x = a;
  const struct pair *y = b;
  int order = strcmp(x->name, y->name);
  return order ? order : strcmp(x->value, y->value);
}

int pairs_parse(const struct settings *settings, enum setting setting,
                struct pairs *out, struct error *err) {
  g_auto(GStrv) items = g_strsplit(settings->of[setting].text, ",", -1);
  list_alloc(settings->arena, out->items, g_strv_length(items));
  for (size_t i = 0; items[i]; i++) {
    char *name = arena_text(settings->arena, span_of_text(items[i]));
    char *equals = strchr(name, '=');
    if (!equals)
      return error_set(err, "%s must have the form name=value,...",
                       setting_table[setting].name);
    *equals = '\0';
    out->items.at[i] = (struct pair){g_strstrip(name), g_strstrip(equals + 1)};
  }
  if (out->items.count)
    qsort(out->items.at, out->items.count, sizeof(struct pair), compare_pairs);
  return 0;
}

static int read_headers(struct connection *connection,
                        const struct settings *settings, struct error *err) {
  struct pairs pairs;
  if (pairs_parse(settings, SETTING_REMOTE_HEADERS, &pairs, err) < 0)
    return -1;
  FOR_EACH (pair, pairs.items) {
    g_autofree char *lower = g_ascii_strdown(pair->name, -1);
    char *name = arena_text(settings->arena, span_of_text(lower));
    grpc_metadata header = {grpc_slice_from_static_string(name),
                            grpc_slice_from_static_string(pair->value)};
    if (!grpc_header_key_is_legal(header.key) ||
        !grpc_header_nonbin_value_is_legal(header.value))
      return error_set(err, "remote_headers has a character that HTTP forbids");
    list_push(settings->arena, connection->headers, header);
    // A server may quote "Bearer x" as "x".
    char *last_space = strrchr(pair->value, ' ');
    if (*pair->value)
      g_ptr_array_add(connection->secrets,
                      last_space ? last_space + 1 : pair->value);
  }
  return 0;
}

// Leaves `*text` alone if the setting names no file.
static int read_pem(const struct settings *settings, enum setting setting,
                    const char **text, struct error *err) {
  if (!settings_has(settings, setting))
    return 0;
  g_autoptr(GBytes) bytes = io_read_file(settings->of[setting].text, err);
  if (!bytes)
    return -1;
  *text = arena_text(settings->arena, span_of_bytes(bytes));
  return 0;
}

static grpc_channel_credentials *
make_credentials(const struct settings *settings, bool secure,
                 struct error *err) {
  const char *roots = NULL;
  grpc_ssl_pem_key_cert_pair own = {0};
  if (read_pem(settings, SETTING_REMOTE_CA, &roots, err) < 0 ||
      read_pem(settings, SETTING_REMOTE_CERT, &own.cert_chain, err) < 0 ||
      read_pem(settings, SETTING_REMOTE_KEY, &own.private_key, err) < 0)
    return NULL;
  if (!own.cert_chain != !own.private_key)
    error_format(err, false, "remote_cert and remote_key go together");
  else if (secure)
    return grpc_ssl_credentials_create(roots, own.cert_chain ? &own : NULL,
                                       NULL, NULL);
  else if (roots || own.cert_chain)
    error_format(err, false, "certificates are set, so use grpcs://");
  else
    return grpc_insecure_credentials_create();
  return NULL;
}

static int open_grpc(struct connection *connection,
                     const struct settings *settings, struct error *err) {
  g_autofree char *scheme = NULL;
  g_autofree char *host = NULL;
  int port = 0;
  const char *address = settings->of[SETTING_REMOTE].text;
  if (strchr(address, '@') ||
      !g_uri_split_network(address, G_URI_FLAGS_NONE, &scheme, &host, &port,
                           NULL) ||
      !g_strv_contains((const char *[]){"grpc", "grpcs", NULL}, scheme))
    return error_set(err, "remote must have the form grpc[s]://host:port");
  bool secure = strcmp(scheme, "grpcs") == 0;
  grpc_channel_credentials *credentials =
      make_credentials(settings, secure, err);
  if (!credentials)
    return -1;
  if (port < 0)
    port = secure ? 443 : 80;
  g_autofree char *target = g_strdup_printf(
      strchr(host, ':') ? "dns:///[%s]:%d" : "dns:///%s:%d", host, port);
#define NUMBER(name, number)                                                   \
  {                                                                            \
    GRPC_ARG_INTEGER, name, {                                                  \
      .integer = (number)                                                      \
    }                                                                          \
  }
  grpc_arg arguments[] = {
      NUMBER(GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, RESPONSE_LIMIT_BYTES),
      NUMBER(GRPC_ARG_ENABLE_RETRIES, 0),
      // A farm that comes back is found again by the next link.
      NUMBER(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, FIRST_PAUSE_MS),
      NUMBER(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 3 * FIRST_PAUSE_MS),
  };
  connection->grpc = grpc_channel_create(
      target, credentials,
      &(grpc_channel_args){G_N_ELEMENTS(arguments), arguments});
  grpc_channel_credentials_release(credentials);
  return 0;
}

struct connection *connection_new(const struct settings *settings,
                                  struct error *err) {
  grpc_init();
  struct connection *connection = g_new0(struct connection, 1);
  connection->secrets = g_ptr_array_new();
  connection->timeout_ms = settings->of[SETTING_REMOTE_TIMEOUT].number;
  if (read_headers(connection, settings, err) < 0 ||
      open_grpc(connection, settings, err) < 0)
    g_clear_pointer(&connection, connection_free);
  return connection;
}

void connection_free(struct connection *connection) {
  if (!connection)
    return;
  g_clear_pointer(&connection->grpc, grpc_channel_destroy);
  g_ptr_array_unref(connection->secrets);
  g_free(connection);
  grpc_shutdown();
}

void trip_init(struct trip *trip, struct connection *connection) {
  *trip = (struct trip){.connection = connection, .arena = arena_new()};
  g_mutex_init(&trip->lock);
}

void trip_expect(struct trip *trip, uint64_t expected_ms) {
  trip->expected_ms += expected_ms;
  trip->connection->backlog_ms += expected_ms;
}

void trip_fini(struct trip *trip) {
  if (trip->expected_ms)
    trip->connection->backlog_ms -= trip->expected_ms;
  arena_free(trip->arena);
  g_mutex_clear(&trip->lock);
}

void trip_cancel(struct trip *trip) {
  g_mutex_lock(&trip->lock);
  trip->cancelled = true;
  if (trip->call)
    grpc_call_cancel(trip->call, NULL);
  g_mutex_unlock(&trip->lock);
}

bool trip_is_cancelled(struct trip *trip) {
  g_mutex_lock(&trip->lock);
  bool cancelled = trip->cancelled;
  g_mutex_unlock(&trip->lock);
  return cancelled;
}

int trip_fail(struct trip *trip, grpc_status_code status, const char *format,
              ...) {
  g_autoptr(GString) text = g_string_new(NULL);
  va_list arguments;
  va_start(arguments, format);
  g_string_vprintf(text, format, arguments);
  va_end(arguments);
  for (guint i = 0; i < trip->connection->secrets->len; i++)
    g_string_replace(text, trip->connection->secrets->pdata[i], "***", 0);
  // The text ends up as one line on a user's terminal.
  for (char *at = text->str; *at; at++)
    if (!g_ascii_isprint(*at))
      *at = ' ';
  g_string_truncate(text, FAILURE_LIMIT_CHARACTERS);
  trip->status = status;
  return error_set(&trip->err, "%s", g_strchomp(text->str));
}

// Trying again cannot help with these.
static bool is_lasting(grpc_status_code status) {
  return status == GRPC_STATUS_DEADLINE_EXCEEDED ||
         status == GRPC_STATUS_UNAUTHENTICATED ||
         status == GRPC_STATUS_PERMISSION_DENIED ||
         status == GRPC_STATUS_UNIMPLEMENTED;
}

bool trip_should_retry(struct trip *trip, unsigned failures) {
  if (failures >= ATTEMPTS || is_lasting(trip->status) ||
      trip_is_cancelled(trip))
    return false;
  // The spread keeps hundreds of actions from coming back at the same moment.
  int pause_us = (int)(failures * failures) * FIRST_PAUSE_MS * 1000;
  g_usleep((gulong)g_random_int_range(pause_us, pause_us * 3 / 2));
  return true;
}

bool trip_found_outage(const struct trip *trip) {
  return trip->status == GRPC_STATUS_UNAVAILABLE || is_lasting(trip->status);
}

// One call in progress.
struct call {
  struct trip *trip;
  grpc_completion_queue *queue;
  int64_t started_us;
  bool timed_out;
};

static int64_t silence_left_us(const struct call *call) {
  const struct connection *connection = call->trip->connection;
  int64_t heard_us = connection->heard_us;
  // A farm with no queue runs all actions at once, and is long in ending any.
  uint64_t backlog_ms = connection->backlog_ms;
  uint64_t work_ms =
      MAX(call->trip->expected_ms, MIN(backlog_ms, BACKLOG_LIMIT_MS));
  uint64_t allowed_ms = connection->timeout_ms + (work_ms * PATIENCE_FACTOR);
  return MAX(heard_us, call->started_us) + ((int64_t)allowed_ms * 1000) -
         g_get_monotonic_time();
}

// Runs a batch of operations to its end, and says whether it succeeded.
static bool perform(struct call *call, const grpc_op *operations,
                    size_t count) {
  if (grpc_call_start_batch(call->trip->call, operations, count, call, NULL))
    return false;
  for (;;) {
    int64_t left_us = silence_left_us(call);
    if (left_us <= 0) {
      call->timed_out = true;
      grpc_call_cancel(call->trip->call, NULL);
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
  struct connection *connection = call->trip->connection;
  grpc_slice slice =
      grpc_slice_malloc(protobuf_c_message_get_packed_size(request));
  call->trip->sent_bytes +=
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

static int deliver(struct trip *trip, grpc_byte_buffer *buffer,
                   response_fn on_response, void *context) {
  grpc_byte_buffer_reader reader;
  grpc_byte_buffer_reader_init(&reader, buffer);
  grpc_slice slice = grpc_byte_buffer_reader_readall(&reader);
  grpc_byte_buffer_reader_destroy(&reader);
  grpc_byte_buffer_destroy(buffer);
  trip->connection->heard_us = g_get_monotonic_time();
  trip->received_bytes += GRPC_SLICE_LENGTH(slice);
  int rc = on_response(
      trip, span_of(GRPC_SLICE_START_PTR(slice), GRPC_SLICE_LENGTH(slice)),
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
    rc = deliver(call->trip, buffer, on_response, context);
  }
  grpc_metadata_array_destroy(&headers);
  return rc;
}

static int receive_status(struct call *call, const char *method) {
  struct trip *trip = call->trip;
  grpc_metadata_array trailers = {0};
  grpc_status_code status = GRPC_STATUS_UNKNOWN;
  grpc_slice details = grpc_empty_slice();
  grpc_op operation = {
      GRPC_OP_RECV_STATUS_ON_CLIENT,
      .data.recv_status_on_client = {&trailers, &status, &details}};
  perform(call, &operation, 1);
  if (call->timed_out)
    trip_fail(trip, GRPC_STATUS_DEADLINE_EXCEEDED,
              "it was silent for longer than remote_timeout");
  else if (status != GRPC_STATUS_OK)
    trip_fail(trip, status, "%s failed with status %d: %.*s",
              strrchr(method, '/') + 1, status, (int)GRPC_SLICE_LENGTH(details),
              (const char *)GRPC_SLICE_START_PTR(details));
  grpc_slice_unref(details);
  grpc_metadata_array_destroy(&trailers);
  return call->timed_out || status != GRPC_STATUS_OK ? -1 : 0;
}

static void set_call(struct trip *trip, grpc_call *call) {
  g_mutex_lock(&trip->lock);
  g_clear_pointer(&trip->call, grpc_call_unref); // This cancels it too.
  trip->call = call;
  if (call && trip->cancelled)
    grpc_call_cancel(call, NULL);
  g_mutex_unlock(&trip->lock);
}

int trip_stream(struct trip *trip, const char *method, void *const *requests,
                size_t count, response_fn on_response, void *context) {
  struct call call = {trip, grpc_completion_queue_create_for_next(NULL),
                      g_get_monotonic_time()};
  set_call(trip, grpc_channel_create_call(
                     trip->connection->grpc, NULL, GRPC_PROPAGATE_DEFAULTS,
                     call.queue, grpc_slice_from_static_string(method), NULL,
                     gpr_inf_future(GPR_CLOCK_MONOTONIC), NULL));
  // A server may answer early, as for a blob that it already has.
  for (size_t i = 0; i < count; i++)
    if (!send_request(&call, requests[i], i == 0, i + 1 == count))
      break;
  int rc = receive_responses(&call, on_response, context);
  if (rc == 0)
    rc = receive_status(&call, method);
  set_call(trip, NULL);
  grpc_completion_queue_shutdown(call.queue);
  grpc_completion_queue_destroy(call.queue);
  return rc;
}

static void *allocate(void *arena, size_t size) {
  return arena_alloc(arena, 1, size);
}

static void keep(void *arena G_GNUC_UNUSED, void *memory G_GNUC_UNUSED) {}

void *trip_unpack(struct trip *trip, const ProtobufCMessageDescriptor *type,
                  struct span data) {
  ProtobufCAllocator allocator = {allocate, keep, trip->arena};
  void *message =
      protobuf_c_message_unpack(type, &allocator, data.size, data.data);
  if (!message)
    trip_fail(trip, GRPC_STATUS_DATA_LOSS, "it sent a malformed %s",
              type->short_name);
  return message;
}

struct answer {
  const ProtobufCMessageDescriptor *type;
  void *message;
};

static int on_answer(struct trip *trip, struct span response, void *context) {
  struct answer *answer = context;
  if (answer->message)
    return trip_fail(trip, GRPC_STATUS_DATA_LOSS, "it answered a call twice");
  answer->message = trip_unpack(trip, answer->type, response);
  return answer->message ? 0 : -1;
}

void *trip_call(struct trip *trip, const char *method, void *request,
                const ProtobufCMessageDescriptor *response_type) {
  struct answer answer = {response_type};
  if (trip_stream(trip, method, &request, 1, on_answer, &answer) < 0)
    return NULL;
  if (!answer.message)
    trip_fail(trip, GRPC_STATUS_DATA_LOSS, "it left a call unanswered");
  return answer.message;
}
