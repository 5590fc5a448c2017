#include "daemon/action/action_output.h"

struct packed_entry {
  enum entry_kind kind;
  struct digest key;
  struct span payload;
  struct span meta;
};

// It travels as one lz4 frame.
struct action_output {
  struct digest job_key;
  struct digest shape;
  struct job_result result;
  LIST(struct packed_entry) entries;
};

static SCHEMA(packed_entry, FIELD(packed_entry, kind), FIELD(packed_entry, key),
              FIELD(packed_entry, payload), FIELD(packed_entry, meta));
static SCHEMA(action_output, FIELD(action_output, job_key),
              FIELD(action_output, shape),
              CHILD(action_output, result, job_result),
              CHILD_LIST(action_output, entries, packed_entry));

static bool add(struct action_output *output, struct store *store,
                enum entry_kind kind, const struct digest *key,
                struct arena *arena) {
  struct entry entry;
  if (!store_get(store, kind, key, &entry))
    return false;
  list_push(arena, output->entries,
            (struct packed_entry){kind, *key, arena_take(arena, entry.payload),
                                  arena_take(arena, entry.meta)});
  return true;
}

// The result of a job that read files lies under another key, to which the
// job's own entry points.
static bool add_object(struct action_output *output, struct store *store,
                       struct arena *arena) {
  const struct digest *key = &output->result.key;
  return add(output, store, ENTRY_OBJECT, key, arena) &&
         (digest_equal(key, &output->job_key) ||
          add(output, store, ENTRY_OBJECT, &output->job_key, arena));
}

// The module cache's entries: the manifest, and the object that its meta names.
static void add_manifest(struct action_output *output, struct store *store,
                         struct arena *arena) {
  if (!add(output, store, ENTRY_IMPORTS, &output->shape, arena))
    return;
  struct span meta = output->entries.at[output->entries.count - 1].meta;
  struct digest object;
  if (meta.size == sizeof object)
    add(output, store, ENTRY_MODULE, memcpy(&object, meta.data, meta.size),
        arena);
}

GBytes *action_output_pack(struct store *store, const struct job *job,
                           const struct job_result *result) {
  g_autoptr(arena_t) arena = arena_new();
  struct action_output output = {job->key, job->shape, *result};
  if (result->outcome == OUTCOME_OK && !add_object(&output, store, arena))
    return NULL;
  add_manifest(&output, store, arena);
  g_autoptr(GBytes) record = record_encode(&action_output_schema, &output);
  return blob_compress(span_of_bytes(record));
}

static int decode(struct span data, struct arena *arena,
                  struct action_output *output, struct error *err) {
  GBytes *record = blob_decompress(data, err);
  if (!record || record_decode(&action_output_schema, arena_take(arena, record),
                               arena, output, err) < 0)
    return -1;
  FOR_EACH (entry, output->entries)
    if (entry->kind != ENTRY_OBJECT && entry->kind != ENTRY_MODULE &&
        entry->kind != ENTRY_IMPORTS)
      return error_set(err, "the result has an entry of the wrong kind");
  return 0;
}

static int put_entries(struct store *store, const struct action_output *output,
                       enum entry_kind kind, struct error *err) {
  FOR_EACH (entry, output->entries)
    if (entry->kind == kind && store_put(store, kind, &entry->key,
                                         entry->payload, entry->meta, err) < 0)
      return -1;
  return 0;
}

// These only save later work.
static void put_manifest(struct store *store,
                         const struct action_output *output) {
  struct error ignored;
  put_entries(store, output, ENTRY_MODULE, &ignored);
  put_entries(store, output, ENTRY_IMPORTS, &ignored);
}

int action_output_unpack(struct store *store, const struct job *job,
                         struct span data, struct arena *arena,
                         struct job_result *result, struct error *err) {
  struct action_output output;
  if (decode(data, arena, &output, err) < 0)
    return -1;
  if (!digest_equal(&output.job_key, &job->key))
    return error_set(err, "the result is that of another job");
  *result = output.result;
  put_manifest(store, &output);
  if (put_entries(store, &output, ENTRY_OBJECT, err) < 0)
    result->outcome = OUTCOME_UNAVAILABLE;
  return 0;
}

void action_output_unpack_manifest(struct store *store, const struct job *job,
                                   struct span data) {
  g_autoptr(arena_t) arena = arena_new();
  struct action_output output;
  struct error ignored;
  if (decode(data, arena, &output, &ignored) == 0 &&
      digest_equal(&output.shape, &job->shape))
    put_manifest(store, &output);
}
