#include "common/store/manager.h"

#include "common/base/io.h"
#include "common/store/listing.h"
#include "common/store/usage.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

enum {
  KNOWN_LIMIT = 200000, // Entries whose last use and soundness we remember.
  KNOWN_EXTRACT_BYTES = 1024, // An entry with a larger one is read each time.
  // File times are coarse, so a change this soon after another may not show.
  SETTLED_US = 20000,
  // The store leaves this much of its disk free, or else a quarter of the room
  // that it could take.
  RESERVE_BYTES = 256 << 20,
  RESERVE_FILES = 10000,
};

struct known {
  struct digest key;
  uint32_t pins;
  int64_t used_us;
  // Set once the file with these properties was found sound.
  GBytes *extract;
  ino_t inode;
  off_t size;
  int64_t changed_us;
};

struct store_manager {
  struct store *store;
  uint64_t limit_bytes;
  uint64_t usage_bytes;
  GMutex lock; // For all that follows. It is never held while the disk works.
  GHashTable *known;
  guint pinned;
  const struct digest *evicting; // The key whose file is being removed, if any.
  GCond evicted;
};

static void known_free(void *data) {
  struct known *known = data;
  g_bytes_unref(known->extract);
  g_free(known);
}

struct store_manager *store_manager_new(struct store *store,
                                        uint64_t limit_bytes) {
  struct store_manager *manager = g_new0(struct store_manager, 1);
  manager->store = store;
  manager->limit_bytes = limit_bytes;
  manager->usage_bytes = USAGE_UNKNOWN;
  manager->known =
      g_hash_table_new_full(digest_hash, digest_equal, known_free, NULL);
  return manager;
}

void store_manager_free(struct store_manager *manager) {
  g_hash_table_unref(manager->known);
  g_free(manager);
}

static gboolean is_unpinned(void *known, void *value, void *context) {
  (void)value, (void)context;
  return ((struct known *)known)->pins == 0;
}

void store_manager_pin(struct store_manager *manager,
                       const struct digest *key) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
  // The caller must not find a file that is about to go.
  while (manager->evicting && digest_equal(manager->evicting, key))
    g_cond_wait(&manager->evicted, &manager->lock);
  struct known *known = g_hash_table_lookup(manager->known, key);
  if (!known) {
    if (g_hash_table_size(manager->known) - manager->pinned >= KNOWN_LIMIT)
      g_hash_table_foreach_remove(manager->known, is_unpinned, NULL);
    known = g_new0(struct known, 1);
    known->key = *key;
    g_hash_table_add(manager->known, known);
  }
  manager->pinned += known->pins++ == 0;
  known->used_us = g_get_real_time();
}

void store_manager_unpin(struct store_manager *manager,
                         const struct digest *key) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
  struct known *known = g_hash_table_lookup(manager->known, key);
  manager->pinned -= --known->pins == 0;
}

static GBytes *recall(struct store_manager *manager, const struct digest *key,
                      const struct stat *file) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
  const struct known *known = g_hash_table_lookup(manager->known, key);
  if (!known || !known->extract || known->inode != file->st_ino ||
      known->size != file->st_size ||
      known->changed_us != io_time_us(file->st_ctim))
    return NULL;
  return g_bytes_ref(known->extract);
}

static void remember(struct store_manager *manager, const struct digest *key,
                     const struct stat *file, GBytes *extract) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
  struct known *known = g_hash_table_lookup(manager->known, key);
  if (!known || g_bytes_get_size(extract) > KNOWN_EXTRACT_BYTES)
    return;
  g_bytes_unref(known->extract);
  known->extract = g_bytes_ref(extract);
  known->inode = file->st_ino;
  known->size = file->st_size;
  known->changed_us = io_time_us(file->st_ctim);
}

GBytes *store_manager_check(struct store_manager *manager,
                            const struct digest *key, extract_fn *extract_of) {
  struct entry_name name = store_name(ENTRY_OBJECT, key);
  struct stat file;
  if (fstatat(manager->store->dir.fd, name.text, &file, 0) < 0)
    return NULL;
  GBytes *extract = recall(manager, key, &file);
  if (extract)
    return extract;
  bool settled = g_get_real_time() - io_time_us(file.st_ctim) > SETTLED_US;
  auto_entry entry = {0};
  if (store_get(manager->store, ENTRY_OBJECT, key, &entry))
    extract = extract_of(&entry);
  if (extract && settled)
    remember(manager, key, &file, extract);
  return extract;
}

static int64_t last_use(struct store_manager *manager,
                        const struct digest *key) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
  const struct known *known = g_hash_table_lookup(manager->known, key);
  return known ? known->used_us : 0;
}

static void count(const struct listed *file, void *context) {
  struct sweep *result = context;
  result->entries++;
  result->bytes += file->bytes;
}

struct sweep store_manager_measure(struct store_manager *manager) {
  g_autoptr(arena_t) arena = arena_new();
  struct sweep result = {0};
  listing_visit(manager->store, arena, count, &result);
  return result;
}

// Fails if the key is pinned.
static bool begin_eviction(struct store_manager *manager,
                           const struct digest *key) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
  const struct known *known = g_hash_table_lookup(manager->known, key);
  manager->evicting = known && known->pins ? NULL : key;
  return manager->evicting;
}

static void end_eviction(struct store_manager *manager) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
  manager->evicting = NULL;
  g_cond_broadcast(&manager->evicted);
}

static bool evict(struct store_manager *manager, const struct listed *file) {
  if (!begin_eviction(manager, &file->key))
    return false;
  bool removed = listed_remove(manager->store, file);
  end_eviction(manager);
  return removed;
}

// How much of something the store may have, when it has `used` and the disk has
// `free` more.
static uint64_t share_of_disk(uint64_t used, uint64_t free, uint64_t reserve) {
  return used + free - MIN(reserve, (used + free) / 4);
}

// The most that the store may hold, given what it holds now.
static struct sweep limits_of(const struct store_manager *manager,
                              struct sweep now) {
  struct sweep most = {.entries = UINT64_MAX, .bytes = manager->limit_bytes};
  struct statvfs disk;
  if (fstatvfs(manager->store->dir.fd, &disk) < 0)
    return most;
  // A file system without such a limit gives a total of zero.
  if (disk.f_blocks)
    most.bytes =
        MIN(most.bytes, share_of_disk(now.bytes, disk.f_bavail * disk.f_frsize,
                                      RESERVE_BYTES));
  if (disk.f_files)
    most.entries = share_of_disk(now.entries, disk.f_favail, RESERVE_FILES);
  return most;
}

static bool exceeds(struct sweep now, struct sweep most) {
  return now.bytes > most.bytes || now.entries > most.entries;
}

// Going well below the limits keeps sweeps rare.
static struct sweep goal_of(const struct store_manager *manager,
                            struct sweep now) {
  struct sweep most = limits_of(manager, now);
  if (!exceeds(now, most))
    return most;
  return (struct sweep){.entries = most.entries - (most.entries / 8),
                        .bytes = most.bytes - (most.bytes / 8)};
}

struct sweep store_manager_sweep(struct store_manager *manager,
                                 enum sweep_kind kind) {
  struct store *store = manager->store;
  g_autoptr(arena_t) arena = arena_new();
  usage_save(store, USAGE_UNKNOWN); // In case we do not get to the end.
  usage_clear_added(store);
  listing_remove_abandoned(store);
  g_autoptr(GArray) files = listing_new(store, arena);
  for (guint i = 0; i < files->len; i++) {
    struct listed *file = &g_array_index(files, struct listed, i);
    int64_t used_us = last_use(manager, &file->key);
    file->used_us = MAX(file->used_us, used_us);
  }
  listing_sort(files);

  struct sweep result = {.entries = files->len, .bytes = listing_bytes(files)};
  struct sweep goal =
      kind == SWEEP_CLEAR ? (struct sweep){0} : goal_of(manager, result);
  for (guint i = 0; i < files->len; i++) {
    const struct listed *file = &g_array_index(files, struct listed, i);
    if (kind == SWEEP_VERIFY ? !file->path && store_remove_if_damaged(
                                                  store, file->kind, &file->key)
                             : exceeds(result, goal) && evict(manager, file)) {
      result.entries--;
      result.bytes -= file->bytes;
      result.removed_entries++;
      result.removed_bytes += file->bytes;
    }
  }
  manager->usage_bytes = result.bytes;
  usage_save(store, result.bytes);
  return result;
}

void store_manager_settle(struct store_manager *manager) {
  enum { SMALLEST_FILE_BYTES = 4096 };
  struct store *store = manager->store;
  if (manager->usage_bytes == USAGE_UNKNOWN)
    manager->usage_bytes = usage_saved(store);
  uint64_t added = usage_added(store);
  struct sweep now = {.bytes = manager->usage_bytes + added};
  now.entries = now.bytes / SMALLEST_FILE_BYTES; // At most.
  if (manager->usage_bytes == USAGE_UNKNOWN ||
      exceeds(now, limits_of(manager, now))) {
    store_manager_sweep(manager, SWEEP_PRUNE);
  } else if (added) {
    manager->usage_bytes = now.bytes;
    usage_save(store, now.bytes);
    usage_clear_added(store);
  }
}
