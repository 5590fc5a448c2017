// The gRPC channel to one farm, which any number of threads share.
#pragma once

#include "common/settings/settings.h"

#include <grpc/grpc.h>

// How long the first pause before another try is.
enum { CONNECTION_PAUSE_MS = 100 };

struct connection {
  grpc_channel *grpc;
  LIST(grpc_metadata) headers;
  LIST(const char *) secrets; // The last words of the headers' values.
  uint64_t timeout_ms;
  uint64_t action_timeout_ms; // 0 if there is none.
  _Atomic int64_t heard_us;   // When any call last got somewhere.
};

// Reads the remote_* settings, and connects at first use. The connection and
// `settings` last as long as the process.
int connection_init(struct connection *connection,
                    const struct settings *settings, struct error *err);
