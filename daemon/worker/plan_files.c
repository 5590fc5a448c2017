#include "daemon/worker/plan_files.h"

struct loaded {
  struct digest id;
  GBytes *bitcode;
  struct bridge_file *file;
};

static void loaded_free(void *data) {
  struct loaded *loaded = data;
  bridge_file_free(loaded->file);
  g_bytes_unref(loaded->bitcode);
  g_free(loaded);
}

static GHashTable *new_table(void) {
  return g_hash_table_new_full(digest_hash, digest_equal, loaded_free, NULL);
}

// Leaves `out` NULL if the module is wanted.
static int load(struct run *run, const struct digest *id, struct loaded **out,
                struct error *err) {
  g_autoptr(GBytes) bitcode = run_blob(run, id);
  struct bridge_file *file = NULL;
  if (!bitcode)
    return 0;
  if (bridge_file_new(span_of_bytes(bitcode), &file, err) < 0)
    return -1;
  *out = g_new(struct loaded, 1);
  **out = (struct loaded){*id, g_steal_pointer(&bitcode), file};
  return 0;
}

int plan_files_load(struct run *run, struct bridge_file ***out,
                    struct error *err) {
  static GHashTable *kept;
  g_autoptr(GHashTable) previous = kept ? kept : new_table();
  kept = new_table();
  const struct job *job = run->job;
  *out = (struct bridge_file **)arena_alloc(run->arena, job->modules.count,
                                            sizeof(struct bridge_file *));
  for (uint32_t i = 0; i < job->modules.count; i++) {
    const struct digest *id = &job->modules.at[i].id;
    struct loaded *loaded = g_hash_table_lookup(kept, id);
    activity_set_module(i);
    if (!loaded &&
        !g_hash_table_steal_extended(previous, id, (void **)&loaded, NULL) &&
        load(run, id, &loaded, err) < 0)
      return -1;
    if (loaded) {
      g_hash_table_add(kept, loaded);
      (*out)[i] = loaded->file;
    }
  }
  activity_set_module(NO_INPUT);
  // A table that was built without an included file is not the real one.
  if (run->reads.count || run->result.want.names.count)
    run->result.worker_exits = true;
  return run->result.want.blobs.count ? error_set(err, "an input is missing")
                                      : 0;
}
