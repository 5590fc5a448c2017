// The calls that one thread makes for one piece of work, one after another:
// their memory, their last failure, and whether to try again.
#pragma once

#include "daemon/farm/reapi/connection.h"

struct trip {
  struct connection *connection;
  struct arena *arena; // Holds requests and responses.
  uint64_t expected_ms;
  uint64_t sent_bytes;
  uint64_t received_bytes;
  grpc_status_code status; // Of the last failure.
  struct error err;        // Its text, with no header's value in it.
  GMutex lock;             // For the rest.
  grpc_call *call;
  bool cancelled;
};

void trip_init(struct trip *trip, struct connection *connection);
void trip_fini(struct trip *trip);

// A call fails once no call on the connection has heard from the farm for the
// configured time. This says that the farm has work of this length to do for
// the trip, which allows it more time.
void trip_expect(struct trip *trip, uint64_t expected_ms);

// Makes the present call and all later ones fail. Any thread may call these.
void trip_cancel(struct trip *trip);
bool trip_is_cancelled(struct trip *trip);

// Records a failure, and returns -1. The text may come from the farm.
int trip_fail(struct trip *trip, grpc_status_code status, const char *format,
              ...) G_GNUC_PRINTF(3, 4);

// Says whether to try again after `failures` failures in a row, and if so
// waits a little first.
bool trip_should_retry(struct trip *trip, unsigned failures);

// Whether the last failure says that the farm does not serve us that call.
bool trip_was_refused(const struct trip *trip);

// Whether the last failure says that the farm as a whole is of no use.
bool trip_found_outage(const struct trip *trip);
