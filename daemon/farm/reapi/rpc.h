// Blocking gRPC calls, which fail if the farm refuses or is silent.
#pragma once

#include "daemon/farm/reapi/rpc_context.h"

// Takes one response, which lasts only for the call. It may call rpc_fail.
typedef int (*response_fn)(struct rpc_context *rpc, struct span response,
                           void *context);

// Sends `count` messages, then passes on each response.
int rpc_stream(struct rpc_context *rpc, const char *method,
               void *const *requests, size_t count, response_fn on_response,
               void *context);

// Sends one message. Returns the response, or NULL.
void *rpc_call(struct rpc_context *rpc, const char *method, void *request,
               const ProtobufCMessageDescriptor *response_type);

// Fails unless `status`, which is from a response, is missing or OK.
int rpc_check_status(struct rpc_context *rpc, const char *what,
                     const Reapi__Status *status);

// Returns NULL if `data` is malformed.
void *rpc_unpack(struct rpc_context *rpc,
                 const ProtobufCMessageDescriptor *type, struct span data);
