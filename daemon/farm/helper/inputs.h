// The files that actions take from this machine: the worker and blobs.
#pragma once

#include "common/store/store.h"
#include "daemon/farm/reapi/action.h"

// The worker with its dynamic loader and its libraries, so that it runs on a
// machine that has nothing but a kernel.
struct tool {
  struct tree tree;
  struct content root;
  struct command command;
};

#define TOOL_FOLDER "tool"

int tool_init(struct tool *tool, const char *worker, struct arena *arena,
              struct error *err);

// Blobs go to the farm as the store has them, compressed. This remembers the
// SHA-256 of each file. Any thread may use it.
struct blob_index {
  struct store *store;
  GMutex lock;
  GHashTable *by_id;
};

void blob_index_init(struct blob_index *index, struct store *store);

// Returns false if the store lacks the blob.
bool blob_index_find(struct blob_index *index, const struct digest *id,
                     struct arena *arena, struct content *out);
