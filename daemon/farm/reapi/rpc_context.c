#include "daemon/farm/reapi/rpc_context.h"

enum { ATTEMPTS = 3, FAILURE_LIMIT_CHARACTERS = 400 };

void rpc_context_init(struct rpc_context *rpc, struct connection *connection) {
  static Reapi__ToolDetails tool = {
      PROTOBUF_C_MESSAGE_INIT(&reapi__tool_details__descriptor), "ltod",
      LTOD_VERSION};
  *rpc = (struct rpc_context){connection, arena_new(),
                              REAPI__REQUEST_METADATA__INIT};
  rpc->metadata.tool_details = &tool;
  g_mutex_init(&rpc->lock);
  g_cond_init(&rpc->on_cancel);
}

void rpc_context_fini(struct rpc_context *rpc) {
  arena_free(rpc->arena);
  g_mutex_clear(&rpc->lock);
  g_cond_clear(&rpc->on_cancel);
}

void rpc_cancel(struct rpc_context *rpc) {
  g_mutex_lock(&rpc->lock);
  rpc->cancelled = true;
  g_cond_signal(&rpc->on_cancel);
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
  rpc->failure = (struct rpc_failure){status};
  rpc->failure.is_final = rpc_was_refused(rpc);
  rpc->failure.is_outage =
      rpc->failure.is_final || status == GRPC_STATUS_UNAVAILABLE;
  return error_set(&rpc->failure.err, "%s", g_strchomp(text->str));
}

bool rpc_was_refused(const struct rpc_context *rpc) {
  return rpc->failure.status == GRPC_STATUS_UNAUTHENTICATED ||
         rpc->failure.status == GRPC_STATUS_PERMISSION_DENIED ||
         rpc->failure.status == GRPC_STATUS_UNIMPLEMENTED;
}

// Returns false if the work is cancelled, which also ends the wait.
static bool pause_for(struct rpc_context *rpc, uint64_t pause_ms) {
  // The spread keeps hundreds of actions from coming back at the same moment.
  double pause_us = (double)pause_ms * g_random_double_range(1000, 1500);
  int64_t until_us = g_get_monotonic_time() + (int64_t)pause_us;
  g_mutex_lock(&rpc->lock);
  while (!rpc->cancelled &&
         g_cond_wait_until(&rpc->on_cancel, &rpc->lock, until_us)) {
  }
  g_mutex_unlock(&rpc->lock);
  return !rpc_is_cancelled(rpc);
}

bool rpc_should_retry(struct rpc_context *rpc, struct backoff *backoff) {
  const struct rpc_failure *failure = &rpc->failure;
  if (failure->is_final)
    return false;
  if (failure->has_retry_delay) {
    uint64_t delay_ms = MAX(failure->retry_delay_ms, CONNECTION_PAUSE_MS);
    backoff->delayed_ms += delay_ms;
    return backoff->delayed_ms <= rpc->connection->timeout_ms &&
           pause_for(rpc, delay_ms);
  }
  uint64_t failures = ++backoff->failures;
  return failures < ATTEMPTS &&
         pause_for(rpc, failures * failures * CONNECTION_PAUSE_MS);
}
