// The calls that one thread makes for one piece of work, one after another:
// their memory, their last failure, and whether to try again.
#pragma once

#include "daemon/farm/reapi/connection.h"

#include "reapi.pb-c.h"

struct rpc_failure {
  grpc_status_code status;
  struct error err; // It has no header's value in it.
  bool is_final;    // Trying again cannot help.
  bool is_outage;   // Any other work would fail too.
  // The farm has said when to try again, which is after `retry_delay_ms`.
  bool has_retry_delay;
  uint64_t retry_delay_ms;
};

struct rpc_context {
  struct connection *connection;
  struct arena *arena;             // Holds requests and responses.
  Reapi__RequestMetadata metadata; // What the calls are for.
  uint64_t sent_bytes;
  uint64_t received_bytes;
  struct rpc_failure failure; // The last one.
  GMutex lock;                // For the rest.
  GCond on_cancel;
  grpc_call *call;
  bool cancelled;
};

void rpc_context_init(struct rpc_context *rpc, struct connection *connection);
void rpc_context_fini(struct rpc_context *rpc);
#define auto_rpc_context                                                       \
  __attribute__((cleanup(rpc_context_fini))) struct rpc_context

// Makes the present call and all later ones fail. Any thread may call these.
void rpc_cancel(struct rpc_context *rpc);
bool rpc_is_cancelled(struct rpc_context *rpc);

// Records a failure, and returns -1. The text may come from the farm.
int rpc_fail(struct rpc_context *rpc, grpc_status_code status,
             const char *format, ...) G_GNUC_PRINTF(3, 4);

// Whether the last failure says that the farm does not serve us that call.
bool rpc_was_refused(const struct rpc_context *rpc);

// The failures of one step. Zero it to start.
struct backoff {
  unsigned failures;
  uint64_t delayed_ms; // At the farm's request.
};

// Says whether to try again after the last failure, and if so waits first. A
// step has three tries. Those that the farm has put off do not count, as long
// as its delays add up to no more than remote_timeout.
bool rpc_should_retry(struct rpc_context *rpc, struct backoff *backoff);
