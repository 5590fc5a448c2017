#include "daemon/worker/jobs/input_files.h"

#include "daemon/worker/bridge/codec/summary_file.h"

struct loaded {
  struct digest key;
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

// Returns the module's summary if it has one, else all of it, or NULL if it is
// wanted.
static GBytes *read_summary(struct run *run, const struct digest *id,
                            const struct digest *key) {
  auto_entry entry = {0};
  if (store_get(run->store, ENTRY_SUMMARY, key, &entry))
    return g_bytes_ref(entry.payload);
  g_autoptr(GBytes) module = run_blob(run, id);
  GBytes *summary = module ? bridge_summarize(span_of_bytes(module)) : NULL;
  if (!summary)
    return g_steal_pointer(&module);
  struct error ignored; // It is quick to make again.
  store_put(run->store, ENTRY_SUMMARY, key, span_of_bytes(summary),
            span_of(NULL, 0), &ignored);
  return summary;
}

// Leaves `out` NULL if the module is wanted.
static int load(struct run *run, const struct digest *id,
                const struct digest *key, struct loaded **out,
                struct error *err) {
  g_autoptr(GBytes) bitcode = read_summary(run, id, key);
  struct bridge_file *file = NULL;
  if (!bitcode)
    return 0;
  if (bridge_file_new(span_of_bytes(bitcode), &file, err) < 0)
    return -1;
  *out = g_new(struct loaded, 1);
  **out = (struct loaded){*key, g_steal_pointer(&bitcode), file};
  return 0;
}

int input_files_load(struct run *run, struct bridge_file ***out,
                     struct error *err) {
  static GHashTable *kept;
  g_autoptr(GHashTable) previous = kept ? kept : new_table();
  kept = new_table();
  const struct job *job = run->job;
  *out = (struct bridge_file **)arena_alloc(run->arena, job->modules.count,
                                            sizeof(struct bridge_file *));
  for (uint32_t i = 0; i < job->modules.count; i++) {
    const struct digest *id = &job->modules.at[i].id;
    struct digest key = run_key_for(run, "summary", id);
    struct loaded *loaded = g_hash_table_lookup(kept, &key);
    activity_set_module(i);
    if (!loaded) {
      if (!g_hash_table_steal_extended(previous, &key, (void **)&loaded,
                                       NULL) &&
          load(run, id, &key, &loaded, err) < 0)
        return -1;
      if (loaded)
        g_hash_table_add(kept, loaded);
    }
    (*out)[i] = loaded ? loaded->file : NULL;
  }
  activity_set_module(NO_INPUT);
  // A table that was built without an included file is not the real one.
  if (run->reads.count || run->result.want.names.count)
    run->result.worker_exits = true;
  return run->result.want.blobs.count ? error_set(err, "an input is missing")
                                      : 0;
}
