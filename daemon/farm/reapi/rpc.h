// Blocking gRPC calls, which any number of threads make over one connection.
#pragma once

#include "proto/base/settings.h"

#include <grpc/grpc.h>
#include <protobuf-c/protobuf-c.h>

struct connection;

// Reads the remote_* settings, which must outlive it. Connects at first use.
struct connection *connection_new(const struct settings *settings,
                                  struct error *err);
void connection_free(struct connection *connection); // Accepts NULL.

// The calls that one thread makes for one piece of work, one after another.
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

// Whether the last failure says that the farm as a whole is of no use.
bool trip_found_outage(const struct trip *trip);

// Takes one response, which lasts only for the call. It may fail the trip.
typedef int (*response_fn)(struct trip *trip, struct span response,
                           void *context);

// Sends `count` messages, then passes on each response.
int trip_stream(struct trip *trip, const char *method, void *const *requests,
                size_t count, response_fn on_response, void *context);

// Sends one message. Returns the response, or NULL.
void *trip_call(struct trip *trip, const char *method, void *request,
                const ProtobufCMessageDescriptor *response_type);

// Returns NULL if `data` is malformed.
void *trip_unpack(struct trip *trip, const ProtobufCMessageDescriptor *type,
                  struct span data);

// A setting of the form name=value,... as a sorted list.
struct pair {
  char *name;
  char *value;
};
struct pairs {
  LIST(struct pair) items;
};
int pairs_parse(const struct settings *settings, enum setting setting,
                struct pairs *out, struct error *err);
