// The calls that one thread makes for one piece of work, one after another:
// their memory, their last failure, and whether to try again.
#pragma once

#include "daemon/farm/reapi/connection.h"

struct rpc_context {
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

void rpc_context_init(struct rpc_context *rpc, struct connection *connection);
void rpc_context_fini(struct rpc_context *rpc);

// A call fails once no call on the connection has heard from the farm for the
// configured time. This says that the farm has work of this length to do for
// the rpc, which allows it more time.
void rpc_expect(struct rpc_context *rpc, uint64_t expected_ms);

// Makes the present call and all later ones fail. Any thread may call these.
void rpc_cancel(struct rpc_context *rpc);
bool rpc_is_cancelled(struct rpc_context *rpc);

// Records a failure, and returns -1. The text may come from the farm.
int rpc_fail(struct rpc_context *rpc, grpc_status_code status,
             const char *format, ...) G_GNUC_PRINTF(3, 4);

// Says whether to try again after `failures` failures in a row, and if so
// waits a little first.
bool rpc_should_retry(struct rpc_context *rpc, unsigned failures);

// Whether the last failure says that the farm does not serve us that call.
bool rpc_was_refused(const struct rpc_context *rpc);

// Whether the last failure says that the farm as a whole is of no use.
bool rpc_found_outage(const struct rpc_context *rpc);
