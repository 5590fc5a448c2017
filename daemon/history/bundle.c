#include "daemon/history/bundle.h"

#include "common/records/record_file.h"

enum { KEPT_BUNDLES = 8, LIMIT_MIB = 512 };

#define LIMIT_BYTES ((uint64_t)LIMIT_MIB << 20)

struct packing {
  struct store *store;
  struct arena *arena;
  struct bundle *bundle;
  uint64_t bytes;
};

// A blob that the store lacks is one that the job has not read.
static void pack_blob(const struct digest *id, void *context) {
  struct packing *packing = context;
  auto_entry entry = {0};
  if (packing->bytes > LIMIT_BYTES ||
      !store_get(packing->store, ENTRY_BLOB, id, &entry))
    return;
  struct span data = arena_take(packing->arena, g_bytes_ref(entry.payload));
  list_push(packing->arena, packing->bundle->blobs,
            (struct bundled_blob){*id, data});
  packing->bytes += data.size;
}

const char *bundle_write(struct store *store, struct bundle bundle,
                         struct arena *arena, struct error *err) {
  g_autoptr(arena_t) blobs = arena_new();
  struct packing packing = {store, blobs, &bundle};
  job_each_blob(&bundle.job, pack_blob, &packing);
  if (packing.bytes > LIMIT_BYTES) {
    error_format(err, false, "the job reads more than %d MiB", LIMIT_MIB);
    return NULL;
  }
  const char *folder = arena_printf(arena, "%s/bundles", store->dir.path);
  const char *path = arena_printf(arena, "%s/%.12s.bundle", folder,
                                  digest_hex(&bundle.job.key).text);
  if (record_file_write(path, &bundle_schema, &bundle, err) < 0)
    return NULL;
  record_file_prune(folder, KEPT_BUNDLES,
                    MAX(LIMIT_BYTES, record_file_disk_bytes(path)));
  return path;
}
