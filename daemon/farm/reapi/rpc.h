// Blocking gRPC calls, which fail their trip if the farm refuses or is silent.
#pragma once

#include "daemon/farm/reapi/trip.h"

#include <protobuf-c/protobuf-c.h>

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
