// LLVM's thin link, made to describe its backends instead of running them.
#pragma once

#include "daemon/worker/bridge/api/input_file.h"

G_BEGIN_DECLS

struct bridge_source {
  uint32_t input;
  struct span hash;
};

// One backend, as the thin link decided it. It is valid during the callback.
struct bridge_backend {
  uint32_t task;
  // Its own module, then those that it imports from, by rank.
  LIST(struct bridge_source) sources;
  struct backend_index index;
  uint64_t instructions;
};

struct bridge_link {
  const struct job *job;
  struct bridge_file *const *files; // These two follow the job's modules.
  const char *const *names;         // No two are the same.

  void *context;
  void (*on_read)(uint32_t module); // NO_INPUT once all have been read.
  void (*on_backend)(void *context, const struct bridge_backend *backend);
  // Gets the bitcode of each partition of full LTO, once it is optimized. If
  // NULL, LLVM generates their code, and any thread may call `on_object`.
  void (*on_partition)(void *context, uint32_t task, struct span bitcode);
  void (*on_object)(void *context, uint32_t task, struct span object);
};

int bridge_link(struct bridge *bridge, const struct bridge_link *link,
                struct error *err);

// Describes the backend of a shard that another tool's thin link wrote. Here
// `names` follows the shard's sources. It gives no backend for a module that
// the thin link dropped.
int bridge_read_shard(const struct bridge_link *link, uint32_t task,
                      struct span index, struct error *err);

G_END_DECLS
