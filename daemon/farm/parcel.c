#include "daemon/farm/parcel.h"

struct packed_entry {
  struct span payload;
  struct span meta;
};

// It travels as one lz4 frame.
struct parcel {
  struct digest job_key;
  struct job_result result;
  struct packed_entry object;  // Under the result's key.
  struct packed_entry pointer; // Under the job's key, if that is another.
};

static SCHEMA(packed_entry, FIELD(packed_entry, payload),
              FIELD(packed_entry, meta));
static SCHEMA(parcel, FIELD(parcel, job_key), CHILD(parcel, result, job_result),
              CHILD(parcel, object, packed_entry),
              CHILD(parcel, pointer, packed_entry));

static bool has_object(const struct parcel *parcel) {
  return parcel->result.outcome == OUTCOME_OK;
}

static bool has_pointer(const struct parcel *parcel) {
  return has_object(parcel) &&
         !digest_equal(&parcel->job_key, &parcel->result.key);
}

static bool get(struct store *store, const struct digest *key,
                struct arena *arena, struct packed_entry *packed) {
  struct entry entry;
  if (!store_get(store, ENTRY_OBJECT, key, &entry))
    return false;
  packed->payload = arena_take(arena, entry.payload);
  packed->meta = arena_take(arena, entry.meta);
  return true;
}

GBytes *parcel_pack(struct store *store, const struct digest *job_key,
                    const struct job_result *result) {
  g_autoptr(arena_t) arena = arena_new();
  struct parcel parcel = {*job_key, *result};
  if ((has_object(&parcel) &&
       !get(store, &result->key, arena, &parcel.object)) ||
      (has_pointer(&parcel) && !get(store, job_key, arena, &parcel.pointer)))
    return NULL;
  g_autoptr(GBytes) record = record_encode(&parcel_schema, &parcel);
  return blob_compress(span_of_bytes(record));
}

static int put(struct store *store, const struct digest *key,
               const struct packed_entry *entry, struct error *err) {
  return store_put(store, ENTRY_OBJECT, key, entry->payload, entry->meta, err);
}

int parcel_unpack(struct store *store, const struct digest *job_key,
                  struct span data, struct arena *arena,
                  struct job_result *result, struct error *err) {
  GBytes *record = blob_decompress(data, err);
  struct parcel parcel;
  if (!record || record_decode(&parcel_schema, arena_take(arena, record), arena,
                               &parcel, err) < 0)
    return -1;
  if (!digest_equal(&parcel.job_key, job_key))
    return error_set(err, "the result is that of another job");
  *result = parcel.result;
  if ((has_object(&parcel) && put(store, &result->key, &parcel.object, err)) ||
      (has_pointer(&parcel) && put(store, job_key, &parcel.pointer, err)))
    result->outcome = OUTCOME_UNAVAILABLE;
  result->written_bytes = store_take_written(store);
  return 0;
}
