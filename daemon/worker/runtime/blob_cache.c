#include "daemon/worker/runtime/blob_cache.h"

// Room for the sources that most backends share. Others are quick to read
// again.
enum { CAPACITY_ENTRIES = 80, CAPACITY_BYTES = 12 << 20 };

struct cached {
  struct digest key;
  GBytes *payload;
  GList link;
};

static GHashTable *by_key;
static GQueue by_age; // The head is the newest.
static size_t held_bytes;

static void drop_oldest(void) {
  struct cached *oldest = g_queue_pop_tail_link(&by_age)->data;
  held_bytes -= g_bytes_get_size(oldest->payload);
  g_bytes_unref(oldest->payload);
  g_hash_table_remove(by_key, oldest);
}

GBytes *blob_cache_get(struct store *store, enum entry_kind kind,
                       const struct digest *key) {
  if (!by_key)
    by_key = g_hash_table_new_full(digest_hash, digest_equal, g_free, NULL);
  struct cached *cached = g_hash_table_lookup(by_key, key);
  if (cached) {
    g_queue_unlink(&by_age, &cached->link);
    store_count_read(store, g_bytes_get_size(cached->payload));
  } else {
    auto_entry entry = {0};
    if (!store_get(store, kind, key, &entry))
      return NULL;
    cached = g_new(struct cached, 1);
    *cached = (struct cached){*key, g_bytes_ref(entry.payload), {cached}};
    g_hash_table_add(by_key, cached);
    held_bytes += g_bytes_get_size(entry.payload);
    while (by_age.length >= CAPACITY_ENTRIES ||
           (held_bytes > CAPACITY_BYTES && by_age.length))
      drop_oldest();
  }
  g_queue_push_head_link(&by_age, &cached->link);
  return g_bytes_ref(cached->payload);
}
