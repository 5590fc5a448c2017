// One job in a worker: what it may read, and what it has made so far.
#pragma once

#include "common/store/fragments.h"
#include "daemon/worker/bridge/api/bridge.h"
#include "daemon/worker/profiler/profiler.h"

struct run {
  const struct job *job;
  struct arena *arena; // Lasts as long as the job.
  struct store *store;
  struct digest worker; // Belongs in every key.
  bool on_farm;         // Its store ends with the job.
  // A blob that the job has made for itself, such as a slice of its profile.
  struct digest own_blob_id;
  struct span own_blob;
  struct product product;
  LIST(struct file) reads;
  struct job_result result;
  bool failed;             // LLVM has reported an error.
  uint32_t borrowed_cores; // Granted so far, for forks of the worker.
};

// LLVM's own backends run in threads. What they call holds this to its end.
extern GRecMutex run_mutex;
#define RUN_LOCK                                                               \
  G_GNUC_UNUSED g_autoptr(GRecMutexLocker) run_locker =                        \
      g_rec_mutex_locker_new(&run_mutex)

// Makes LLVM's configuration for the job. Its diagnostics go to the product.
int run_bridge(struct run *run, const struct side_files *files,
               struct bridge **out, struct error *err);

void run_diagnose(struct run *run, enum severity severity, const char *text);

// Returns a blob, which the caller must unref. If the store lacks it, returns
// NULL and notes that the job wants it.
GBytes *run_blob(struct run *run, const struct digest *id);

// Gives the bitcode of all the job's modules, or fails if any is wanted.
int run_inputs(struct run *run, struct bridge_inputs *inputs,
               struct error *err);

// The function cache's storage, or NULL if the job does without that cache.
struct fragments *run_fragments(const struct run *run);

// The key of what this worker derives from a blob.
struct digest run_key_for(const struct run *run, const char *purpose,
                          const struct digest *id);

// Writes an entry. A failure is the daemon's fault, not the link's.
int run_put(struct run *run, enum entry_kind kind, const struct digest *key,
            struct span payload, struct span meta, struct error *err);

// Moves the files that LLVM has written and the text that it has printed into
// the product.
void run_collect(struct run *run);

// Asks the daemon for idle cores. Those granted are the job's until it ends.
uint32_t run_borrow_cores(uint32_t wanted);
