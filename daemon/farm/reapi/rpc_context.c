#include "daemon/farm/reapi/rpc_context.h"

enum { ATTEMPTS = 3, FAILURE_LIMIT_CHARACTERS = 400 };

void rpc_context_init(struct rpc_context *rpc, struct connection *connection) {
  *rpc = (struct rpc_context){.connection = connection, .arena = arena_new()};
  g_mutex_init(&rpc->lock);
}

void rpc_expect(struct rpc_context *rpc, uint64_t expected_ms) {
  rpc->expected_ms += expected_ms;
  rpc->connection->backlog_ms += expected_ms;
}

void rpc_context_fini(struct rpc_context *rpc) {
  if (rpc->expected_ms)
    rpc->connection->backlog_ms -= rpc->expected_ms;
  arena_free(rpc->arena);
  g_mutex_clear(&rpc->lock);
}

void rpc_cancel(struct rpc_context *rpc) {
  g_mutex_lock(&rpc->lock);
  rpc->cancelled = true;
  if (rpc->call)
    grpc_call_cancel(rpc->call, NULL);
  g_mutex_unlock(&rpc->lock);
}

bool rpc_is_cancelled(struct rpc_context *rpc) {
  g_mutex_lock(&rpc->lock);
  bool cancelled = rpc->cancelled;
  g_mutex_unlock(&rpc->lock);
  return cancelled;
}

int rpc_fail(struct rpc_context *rpc, grpc_status_code status,
             const char *format, ...) {
  g_autoptr(GString) text = g_string_new(NULL);
  va_list arguments;
  va_start(arguments, format);
  g_string_vprintf(text, format, arguments);
  va_end(arguments);
  FOR_EACH (secret, rpc->connection->secrets)
    g_string_replace(text, *secret, "***", 0);
  // The text ends up as one line on a user's terminal.
  for (char *at = text->str; *at; at++)
    if (!g_ascii_isprint(*at))
      *at = ' ';
  g_string_truncate(text, FAILURE_LIMIT_CHARACTERS);
  rpc->status = status;
  return error_set(&rpc->err, "%s", g_strchomp(text->str));
}

bool rpc_was_refused(const struct rpc_context *rpc) {
  return rpc->status == GRPC_STATUS_UNAUTHENTICATED ||
         rpc->status == GRPC_STATUS_PERMISSION_DENIED ||
         rpc->status == GRPC_STATUS_UNIMPLEMENTED;
}

// Trying again cannot help with these.
static bool is_lasting(const struct rpc_context *rpc) {
  return rpc->status == GRPC_STATUS_DEADLINE_EXCEEDED || rpc_was_refused(rpc);
}

bool rpc_should_retry(struct rpc_context *rpc, unsigned failures) {
  if (failures >= ATTEMPTS || is_lasting(rpc) || rpc_is_cancelled(rpc))
    return false;
  // The spread keeps hundreds of actions from coming back at the same moment.
  int pause_us = (int)(failures * failures) * CONNECTION_PAUSE_MS * 1000;
  g_usleep((gulong)g_random_int_range(pause_us, pause_us * 3 / 2));
  return true;
}

bool rpc_found_outage(const struct rpc_context *rpc) {
  return rpc->status == GRPC_STATUS_UNAVAILABLE || is_lasting(rpc);
}
