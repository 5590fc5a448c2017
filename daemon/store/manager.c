#include "daemon/store/manager.h"

#include "proto/base/io.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define USAGE_FILE "usage"
#define UNKNOWN UINT64_MAX

enum {
  KNOWN_LIMIT = 200000, // Entries whose last use and soundness we remember.
  KNOWN_EXTRACT_BYTES = 1024, // An entry with a larger one is read each time.
  // File times are coarse, so a change this soon after another may not show.
  SETTLED_US = 20000,
  ABANDONED_S = 3600, // A staged file this old has lost its writer.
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
  manager->usage_bytes = UNKNOWN;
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

static int64_t microseconds(struct timespec time) {
  return (time.tv_sec * G_USEC_PER_SEC) + (time.tv_nsec / 1000);
}

static GBytes *recall(struct store_manager *manager, const struct digest *key,
                      const struct stat *file) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
  const struct known *known = g_hash_table_lookup(manager->known, key);
  if (!known || !known->extract || known->inode != file->st_ino ||
      known->size != file->st_size ||
      known->changed_us != microseconds(file->st_ctim))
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
  known->changed_us = microseconds(file->st_ctim);
}

GBytes *store_manager_check(struct store_manager *manager,
                            const struct digest *key, extract_fn *extract_of) {
  struct entry_name name = store_name(ENTRY_OBJECT, key);
  struct stat file;
  if (fstatat(manager->store->place.fd, name.text, &file, 0) < 0)
    return NULL;
  GBytes *extract = recall(manager, key, &file);
  if (extract)
    return extract;
  bool settled = g_get_real_time() - microseconds(file.st_ctim) > SETTLED_US;
  auto_entry entry = {0};
  if (store_get(manager->store, ENTRY_OBJECT, key, &entry))
    extract = extract_of(&entry);
  if (extract && settled)
    remember(manager, key, &file, extract);
  return extract;
}

// A file that a sweep has found. There may be millions.
struct found {
  const char *path; // Only if it is no entry.
  enum entry_kind kind;
  struct digest key;
  uint64_t bytes;
  int64_t used_us;
};

struct survey {
  struct store_manager *manager;
  struct arena *arena;
  GArray *files; // NULL if they are only counted.
  struct sweep result;
};

static int64_t last_use(struct store_manager *manager,
                        const struct digest *key) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
  const struct known *known = g_hash_table_lookup(manager->known, key);
  return known ? known->used_us : 0;
}

static void list_file(struct survey *survey, const char *folder,
                      const char *name, struct found found) {
  if (found.kind == ENTRY_KIND_COUNT || !digest_parse(name, &found.key) ||
      strcmp(name, digest_hex(&found.key).text) != 0)
    found.path = arena_printf(survey->arena, "%s/%s", folder, name);
  int64_t used_us = last_use(survey->manager, &found.key);
  found.used_us = MAX(found.used_us, used_us);
  g_array_append_val(survey->files, found);
}

// `kind` is ENTRY_KIND_COUNT for a folder that holds no entries.
static void survey_folder(struct survey *survey, const char *folder,
                          enum entry_kind kind) {
  int fd = openat(survey->manager->store->place.fd, folder,
                  O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *dir = fd < 0 ? NULL : fdopendir(fd);
  if (!dir)
    return;
  bool staging = strcmp(folder, STORE_STAGING) == 0;
  for (struct dirent *item; (item = readdir(dir));) {
    struct stat file;
    if (fstatat(fd, item->d_name, &file, AT_SYMLINK_NOFOLLOW) < 0 ||
        !S_ISREG(file.st_mode))
      continue;
    if (staging) {
      if (time(NULL) - file.st_mtime > ABANDONED_S)
        unlinkat(fd, item->d_name, 0);
      continue;
    }
    struct found found = {
        .kind = kind,
        .bytes = (uint64_t)MAX(file.st_size, file.st_blocks * S_BLKSIZE),
        .used_us = microseconds(file.st_mtim)};
    if (survey->files)
      list_file(survey, folder, item->d_name, found);
    survey->result.entries++;
    survey->result.bytes += found.bytes;
  }
  closedir(dir);
}

static void survey_store(struct survey *survey) {
  for (enum entry_kind each = 0; each < ENTRY_KIND_COUNT; each++)
    survey_folder(survey, store_folder(each), each);
  survey_folder(survey, STORE_FRAGMENTS, ENTRY_KIND_COUNT);
}

struct sweep store_manager_measure(struct store_manager *manager) {
  struct survey survey = {manager};
  survey_store(&survey);
  return survey.result;
}

static void count_removed(struct survey *survey, const struct found *found) {
  survey->result.entries--;
  survey->result.bytes -= found->bytes;
  survey->result.removed_entries++;
  survey->result.removed_bytes += found->bytes;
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

static void evict(struct survey *survey, const struct found *found) {
  struct store_manager *manager = survey->manager;
  if (!begin_eviction(manager, &found->key))
    return;
  struct entry_name name;
  if (!found->path)
    name = store_name(found->kind, &found->key);
  if (unlinkat(manager->store->place.fd, found->path ?: name.text, 0) == 0)
    count_removed(survey, found);
  end_eviction(manager);
}

static void verify(struct survey *survey, const struct found *found) {
  struct store *store = survey->manager->store;
  auto_entry entry = {0};
  // Reading an entry removes it if it is damaged.
  if (!found->path && !store_get(store, found->kind, &found->key, &entry) &&
      !store_has(store, found->kind, &found->key))
    count_removed(survey, found);
}

static int by_last_use(const void *a, const void *b) {
  int64_t left = ((const struct found *)a)->used_us;
  int64_t right = ((const struct found *)b)->used_us;
  return (left > right) - (left < right);
}

// The usage file spares a starting daemon from walking the store. It holds the
// number and its complement, so that damage shows.
static void save_usage(const struct store_manager *manager) {
  uint64_t words[] = {manager->usage_bytes, ~manager->usage_bytes};
  auto_fd fd = openat(manager->store->place.fd, USAGE_FILE,
                      O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  io_write_all(fd, span_of(words, sizeof words));
}

static uint64_t load_usage(const struct store_manager *manager) {
  uint64_t words[2];
  auto_fd fd =
      openat(manager->store->place.fd, USAGE_FILE, O_RDONLY | O_CLOEXEC);
  return io_read_all(fd, words, sizeof words) == 0 && words[0] == ~words[1]
             ? words[0]
             : UNKNOWN;
}

struct sweep store_manager_sweep(struct store_manager *manager,
                                 enum sweep_kind kind) {
  g_autoptr(arena_t) arena = arena_new();
  g_autoptr(GArray) files = g_array_new(false, false, sizeof(struct found));
  struct survey survey = {manager, arena, files};
  store_take_written(manager->store);
  survey_store(&survey);
  survey_folder(&survey, STORE_STAGING, ENTRY_KIND_COUNT);

  // Going well below the limit keeps sweeps rare.
  uint64_t limit = manager->limit_bytes;
  uint64_t goal = survey.result.bytes > limit ? limit - (limit / 8) : limit;
  g_array_sort(files, by_last_use);
  for (guint i = 0; i < files->len; i++) {
    const struct found *found = &g_array_index(files, struct found, i);
    if (kind == SWEEP_VERIFY)
      verify(&survey, found);
    else if (kind == SWEEP_CLEAR || survey.result.bytes > goal)
      evict(&survey, found);
  }
  manager->usage_bytes = survey.result.bytes;
  save_usage(manager);
  return survey.result;
}

void store_manager_settle(struct store_manager *manager) {
  if (manager->usage_bytes == UNKNOWN)
    manager->usage_bytes = load_usage(manager);
  uint64_t written = store_take_written(manager->store);
  if (manager->usage_bytes == UNKNOWN ||
      manager->usage_bytes + written > manager->limit_bytes) {
    store_manager_sweep(manager, SWEEP_PRUNE);
  } else if (written) {
    manager->usage_bytes += written;
    save_usage(manager);
  }
}
