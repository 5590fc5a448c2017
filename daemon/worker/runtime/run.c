#include "daemon/worker/runtime/run.h"

#include "common/base/io.h"
#include "daemon/worker/runtime/blob_cache.h"
#include "daemon/worker/runtime/files.h"

#include <stdio.h>
#include <unistd.h>

GRecMutex run_mutex;

void run_diagnose(struct run *run, enum severity severity, const char *text) {
  RUN_LOCK;
  list_push(run->arena, run->product.diagnostics,
            (struct diagnostic){severity,
                                arena_text(run->arena, span_of_text(text))});
  run->failed |= severity == SEVERITY_ERROR;
}

static void on_diagnostic(void *run, enum severity severity, const char *text) {
  run_diagnose(run, severity, text);
}

int run_bridge(struct run *run, const struct side_files *files,
               struct bridge **out, struct error *err) {
  return bridge_new(&run->job->options, files, on_diagnostic, run, out, err);
}

GBytes *run_blob(struct run *run, const struct digest *id) {
  if (run->own_blob.size && digest_equal(id, &run->own_blob_id))
    return g_bytes_new_static(run->own_blob.data, run->own_blob.size);
  GBytes *blob = blob_cache_get(run->store, ENTRY_BLOB, id);
  if (!blob)
    list_push(run->arena, run->result.want.blobs, *id);
  return blob;
}

int run_inputs(struct run *run, struct bridge_inputs *inputs,
               struct error *err) {
  const struct job *job = run->job;
  struct span *bitcode =
      arena_alloc(run->arena, job->modules.count, sizeof *bitcode);
  run->result.input_bytes = 0;
  for (size_t i = 0; i < job->modules.count; i++) {
    GBytes *blob = run_blob(run, &job->modules.at[i].id);
    if (blob)
      bitcode[i] = arena_take(run->arena, blob);
    run->result.input_bytes += bitcode[i].size;
  }
  *inputs = (struct bridge_inputs){job, bitcode, activity_set_module};
  return run->result.want.blobs.count ? error_set(err, "an input is missing")
                                      : 0;
}

struct fragments *run_fragments(const struct run *run) {
  static struct fragments *fragments; // A worker has one store.
  if (!fragments)
    fragments = fragments_new(run->store);
  // On a farm nothing would be kept.
  return run->job->options.reuse == REUSE_FUNCTIONS && !run->on_farm ? fragments
                                                                     : NULL;
}

struct digest run_key_for(const struct run *run, const char *purpose,
                          const struct digest *id) {
  struct hasher hasher;
  hasher_init(&hasher, purpose);
  hasher_add_digest(&hasher, &run->worker);
  hasher_add_digest(&hasher, id);
  return hasher_finish(&hasher);
}

int run_put(struct run *run, enum entry_kind kind, const struct digest *key,
            struct span payload, struct span meta, struct error *err) {
  if (store_put(run->store, kind, key, payload, meta, err) == 0)
    return 0;
  run->result.outcome = OUTCOME_UNAVAILABLE;
  return -1;
}

static void collect_printed(struct run *run) {
  bridge_flush_reports();
  (void)fflush(NULL);
  if (lseek(STDERR_FILENO, 0, SEEK_CUR) <= 0)
    return;
  g_autoptr(GBytes) text = io_read_fd(STDERR_FILENO);
  if (text)
    run_diagnose(run, SEVERITY_RAW,
                 arena_text(run->arena, span_of_bytes(text)));
  if (ftruncate(STDERR_FILENO, 0) == 0)
    lseek(STDERR_FILENO, 0, SEEK_SET);
}

void run_collect(struct run *run) {
  collect_printed(run);
  files_collect(run);
}

uint32_t run_borrow_cores(uint32_t wanted) {
  g_autoptr(arena_t) arena = arena_new();
  struct error err;
  struct frame frame;
  struct slots slots = {wanted};
  if (frame_send(WORKER_SOCKET_FD, WORKER_BORROW, &slots_schema, &slots, &err) <
          0 ||
      frame_receive(WORKER_SOCKET_FD, arena, &frame, &err) < 0 ||
      record_decode(&slots_schema, frame.body, arena, &slots, &err) < 0)
    return 0;
  return slots.count;
}
