#include "daemon/farm/reapi/trip.h"

enum { ATTEMPTS = 3, FAILURE_LIMIT_CHARACTERS = 400 };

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
  FOR_EACH (secret, trip->connection->secrets)
    g_string_replace(text, *secret, "***", 0);
  // The text ends up as one line on a user's terminal.
  for (char *at = text->str; *at; at++)
    if (!g_ascii_isprint(*at))
      *at = ' ';
  g_string_truncate(text, FAILURE_LIMIT_CHARACTERS);
  trip->status = status;
  return error_set(&trip->err, "%s", g_strchomp(text->str));
}

bool trip_was_refused(const struct trip *trip) {
  return trip->status == GRPC_STATUS_UNAUTHENTICATED ||
         trip->status == GRPC_STATUS_PERMISSION_DENIED ||
         trip->status == GRPC_STATUS_UNIMPLEMENTED;
}

// Trying again cannot help with these.
static bool is_lasting(const struct trip *trip) {
  return trip->status == GRPC_STATUS_DEADLINE_EXCEEDED ||
         trip_was_refused(trip);
}

bool trip_should_retry(struct trip *trip, unsigned failures) {
  if (failures >= ATTEMPTS || is_lasting(trip) || trip_is_cancelled(trip))
    return false;
  // The spread keeps hundreds of actions from coming back at the same moment.
  int pause_us = (int)(failures * failures) * CONNECTION_PAUSE_MS * 1000;
  g_usleep((gulong)g_random_int_range(pause_us, pause_us * 3 / 2));
  return true;
}

bool trip_found_outage(const struct trip *trip) {
  return trip->status == GRPC_STATUS_UNAVAILABLE || is_lasting(trip);
}
