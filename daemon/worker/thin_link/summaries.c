#include "daemon/worker/thin_link/summaries.h"

#include "daemon/worker/bridge/api/summary_reader.h"

struct kept {
  struct digest id;
  struct thin_module *module;
  uint64_t plan; // The last that had it.
};

static GHashTable *kept_by_id;
static struct guid_table guids;
static uint64_t plans;
static size_t names_kept;
static size_t names_dropped; // Since the table of GUIDs was made.

static void kept_free(void *data) {
  struct kept *kept = data;
  names_kept -= kept->module->name_count;
  names_dropped += kept->module->name_count;
  thin_module_free(kept->module);
  g_free(kept);
}

// Leaves `out` NULL if the module is wanted.
static int load(struct run *run, const struct digest *id,
                struct thin_module **out, struct error *err) {
  struct digest key = run_key_for(run, "flat summary", id);
  auto_entry entry = {0};
  if (store_get(run->store, ENTRY_SUMMARY, &key, &entry) &&
      (*out = thin_module_new(span_of_bytes(entry.payload))))
    return 0;
  g_autoptr(arena_t) arena = arena_new();
  g_autoptr(GBytes) bitcode = run_blob(run, id);
  struct module_summary summary;
  if (!bitcode)
    return 0;
  if (bridge_read_summary(span_of_bytes(bitcode), arena, &summary, err) < 0)
    return -1;
  g_autoptr(GBytes) encoded = record_encode(&module_summary_schema, &summary);
  if (!(*out = thin_module_new(span_of_bytes(encoded))))
    return error_set(err, "its summary is malformed");
  // A symbol table that was built from included files is not the id's alone.
  struct error ignored; // It is quick to make again.
  if (run->reads.count || run->result.want.names.count)
    run->result.worker_exits = true;
  else
    store_put(run->store, ENTRY_SUMMARY, &key, span_of_bytes(encoded),
              span_of(NULL, 0), &ignored);
  return 0;
}

static int find(struct run *run, const struct digest *id,
                const struct thin_module **out, struct error *err) {
  struct kept *kept = g_hash_table_lookup(kept_by_id, id);
  if (!kept) {
    struct thin_module *module = NULL;
    if (load(run, id, &module, err) < 0)
      return -1;
    if (!module)
      return 0;
    thin_module_number(module, &guids);
    names_kept += module->name_count;
    kept = g_memdup2(&(struct kept){*id, module}, sizeof *kept);
    g_hash_table_add(kept_by_id, kept);
  }
  kept->plan = plans;
  *out = kept->module;
  return 0;
}

static gboolean is_unused(void *kept, void *value G_GNUC_UNUSED,
                          void *context G_GNUC_UNUSED) {
  return ((const struct kept *)kept)->plan != plans;
}

static void renumber(void *kept, void *value G_GNUC_UNUSED,
                     void *context G_GNUC_UNUSED) {
  thin_module_number(((struct kept *)kept)->module, &guids);
}

static void forget_unused(void) {
  g_hash_table_foreach_remove(kept_by_id, is_unused, NULL);
  if (names_dropped <= names_kept)
    return;
  names_dropped = 0;
  guid_table_fini(&guids);
  guid_table_init(&guids);
  g_hash_table_foreach(kept_by_id, renumber, NULL);
}

int summaries_load(struct run *run, struct summaries *out, struct error *err) {
  const struct job *job = run->job;
  if (!plans++) {
    kept_by_id =
        g_hash_table_new_full(digest_hash, digest_equal, kept_free, NULL);
    guid_table_init(&guids);
  }
  *out = (struct summaries){
      (const struct thin_module **)arena_alloc(run->arena, job->modules.count,
                                               sizeof(struct thin_module *)),
      &guids};
  for (uint32_t i = 0; i < job->modules.count; i++) {
    activity_set_module(i);
    if (find(run, &job->modules.at[i].id, &out->modules[i], err) < 0)
      return -1;
  }
  activity_set_module(NO_INPUT);
  forget_unused();
  return run->result.want.blobs.count ? error_set(err, "an input is missing")
                                      : 0;
}
