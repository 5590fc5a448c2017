// The bridge's calls for a whole link: symbol tables and the thin link.
#pragma once

#include "daemon/worker/bridge/bridge.h"

G_BEGIN_DECLS

// Builds a symbol table as LLVM does when the stored one is not its own.
int bridge_scan(struct span bitcode, struct arena *arena, struct symbols *out,
                struct error *err);

// Returns a thin module without its code, data and metadata: the symbol table
// and the summary, which are all that a thin link reads. Returns NULL for a
// file of any other kind, or one whose symbol table must be built from its IR.
GBytes *bridge_summarize(struct span bitcode);

// Reads and verifies every module of a file.
int bridge_check(struct bridge *bridge, struct span bitcode, struct error *err);

// A bitcode file's symbol table, read once and usable in many links. It borrows
// `bitcode`.
struct bridge_file;

int bridge_file_new(struct span bitcode, struct bridge_file **out,
                    struct error *err);
void bridge_file_free(struct bridge_file *file);
const char *bridge_file_source(const struct bridge_file *file);
struct span bridge_file_bitcode(const struct bridge_file *file);
const char *bridge_file_triple(const struct bridge_file *file);

struct bridge_source {
  uint32_t input;
  struct span hash;
};

// One backend, as the thin link decided it. It is valid during the callback.
struct bridge_backend {
  uint32_t task;
  LIST(struct bridge_source) sources; // Its own module, then those it imports.
  struct brief brief;
  uint64_t instructions;
};

struct bridge_link {
  const struct job *job;
  struct bridge_file *const *files; // These two follow the job's modules.
  const char *const *names;         // No two are the same.
  // Let LLVM run every backend itself, and hand out only objects.
  bool run_backends;
  // Parse each file's summary once, for all links. Not with `run_backends`.
  bool keep_summaries;

  void *context;
  void (*on_read)(uint32_t module); // NO_INPUT once all have been read.
  void (*on_backend)(void *context, const struct bridge_backend *backend);
  // Gets the optimized module of full LTO. If NULL, LLVM generates its code.
  void (*on_full_module)(void *context, LLVMModuleRef module);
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
