// The farm's content-addressed storage. Any thread may use it.
#pragma once

#include "common/base/digest.h"
#include "daemon/farm/reapi/rpc.h"

#define REAPI_SERVICE "/build.bazel.remote.execution.v2."

// Bytes that the farm knows by their SHA-256 and size.
struct content {
  struct digest hash;
  uint64_t size;
  // Where to get them if the farm lacks them: `data`, or else the file `path`.
  // An action's output has neither.
  const uint8_t *data;
  const char *path;
};

struct contents {
  LIST(struct content) items;
};

struct content content_of(struct span data);
Reapi__Digest *content_digest(const struct content *content,
                              struct arena *arena);
// Fails if the farm has sent a digest that is malformed or over the limit.
int content_parse(struct rpc_context *rpc, const Reapi__Digest *digest,
                  struct content *out);

struct cas;

// `batch_limit_bytes` is what the server advertises; 0 means no limit. The
// result lasts as long as the process.
struct cas *cas_new(const char *instance, int64_t batch_limit_bytes);

// Sends those of `contents` that the farm lacks. Each is asked about and sent
// once, however many threads need it at the same time. A farm that drops what
// it is sent counts as one that refuses it.
int cas_upload(struct cas *cas, struct rpc_context *rpc,
               const struct contents *contents);

// Stops assuming that the farm has `contents`, as it may have evicted them.
void cas_forget(struct cas *cas, const struct contents *contents);

// Returns the bytes once they are checked against the digest, or NULL.
GBytes *cas_download(struct cas *cas, struct rpc_context *rpc,
                     const struct content *content);
