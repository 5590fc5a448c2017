#include "daemon/store/keeper.h"

#include "proto/base/io.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define USAGE_FILE "usage"
#define UNKNOWN UINT64_MAX

enum {
  KNOWN_LIMIT = 200000,   // Entries whose last use and soundness we remember.
  KNOWN_META_BYTES = 512, // A larger meta is read again instead.
  // File times are coarse, so a change this soon after another may not show.
  SETTLED_US = 20000,
  ABANDONED_S = 3600, // A staged file this old has lost its writer.
};

struct known {
  struct digest key;
  uint32_t pins;
  int64_t used_us;
  // Set once the file with these properties was found sound.
  GBytes *meta;
  uint64_t payload_size;
  ino_t inode;
  off_t size;
  int64_t changed_us;
};

struct keeper {
  struct store *store;
  uint64_t limit_bytes;
  GMutex lock; // For `known`. Eviction holds it from checking to removing.
  GHashTable *known;
  guint pinned;
  GMutex sweep_lock; // For `usage_bytes`, and one sweep at a time.
  uint64_t usage_bytes;
};

static void known_free(void *data) {
  struct known *known = data;
  g_bytes_unref(known->meta);
  g_free(known);
}

struct keeper *keeper_new(struct store *store, uint64_t limit_bytes) {
  struct keeper *keeper = g_new0(struct keeper, 1);
  keeper->store = store;
  keeper->limit_bytes = limit_bytes;
  keeper->usage_bytes = UNKNOWN;
  keeper->known =
      g_hash_table_new_full(digest_hash, digest_equal, known_free, NULL);
  return keeper;
}

void keeper_free(struct keeper *keeper) {
  g_hash_table_unref(keeper->known);
  g_free(keeper);
}

static gboolean is_unpinned(void *known, void *value, void *context) {
  (void)value, (void)context;
  return ((struct known *)known)->pins == 0;
}

void keeper_pin(struct keeper *keeper, const struct digest *key) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
  struct known *known = g_hash_table_lookup(keeper->known, key);
  if (!known) {
    if (g_hash_table_size(keeper->known) - keeper->pinned >= KNOWN_LIMIT)
      g_hash_table_foreach_remove(keeper->known, is_unpinned, NULL);
    known = g_new0(struct known, 1);
    known->key = *key;
    g_hash_table_add(keeper->known, known);
  }
  keeper->pinned += known->pins++ == 0;
  known->used_us = g_get_real_time();
}

void keeper_unpin(struct keeper *keeper, const struct digest *key) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
  struct known *known = g_hash_table_lookup(keeper->known, key);
  keeper->pinned -= --known->pins == 0;
}

static int64_t microseconds(struct timespec time) {
  return (time.tv_sec * G_USEC_PER_SEC) + (time.tv_nsec / 1000);
}

static bool recall(struct keeper *keeper, const struct digest *key,
                   const struct stat *file, uint64_t *payload_size,
                   GBytes **meta) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
  const struct known *known = g_hash_table_lookup(keeper->known, key);
  if (!known || !known->meta || known->inode != file->st_ino ||
      known->size != file->st_size ||
      known->changed_us != microseconds(file->st_ctim))
    return false;
  *payload_size = known->payload_size;
  *meta = g_bytes_ref(known->meta);
  return true;
}

static void remember(struct keeper *keeper, const struct digest *key,
                     const struct stat *file, const struct entry *entry) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
  struct known *known = g_hash_table_lookup(keeper->known, key);
  if (!known || g_bytes_get_size(entry->meta) > KNOWN_META_BYTES)
    return;
  g_bytes_unref(known->meta);
  known->meta = g_bytes_ref(entry->meta);
  known->payload_size = g_bytes_get_size(entry->payload);
  known->inode = file->st_ino;
  known->size = file->st_size;
  known->changed_us = microseconds(file->st_ctim);
}

bool keeper_check(struct keeper *keeper, const struct digest *key,
                  uint64_t *payload_size, GBytes **meta) {
  struct entry_name name = store_name(ENTRY_OBJECT, key);
  struct stat file;
  if (fstatat(keeper->store->place.fd, name.text, &file, 0) < 0)
    return false;
  if (recall(keeper, key, &file, payload_size, meta))
    return true;
  bool settled = g_get_real_time() - microseconds(file.st_ctim) > SETTLED_US;
  auto_entry entry = {0};
  if (!store_get(keeper->store, ENTRY_OBJECT, key, &entry))
    return false;
  if (settled)
    remember(keeper, key, &file, &entry);
  *payload_size = g_bytes_get_size(entry.payload);
  *meta = g_bytes_ref(entry.meta);
  return true;
}

// A file that a sweep has found.
struct found {
  const char *path;
  enum entry_kind kind; // ENTRY_KIND_COUNT if it is no entry.
  struct digest key;
  uint64_t bytes;
  int64_t used_us;
};

struct survey {
  struct keeper *keeper;
  struct arena *arena;
  LIST(struct found) files;
  struct sweep result;
};

static int64_t last_use(struct keeper *keeper, const struct digest *key) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
  const struct known *known = g_hash_table_lookup(keeper->known, key);
  return known ? known->used_us : 0;
}

static void survey_folder(struct survey *survey, const char *folder,
                          enum entry_kind kind) {
  int fd = openat(survey->keeper->store->place.fd, folder,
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
        .path = arena_printf(survey->arena, "%s/%s", folder, item->d_name),
        .kind = kind,
        .bytes = (uint64_t)MAX(file.st_size, file.st_blocks * S_BLKSIZE)};
    if (!digest_parse(item->d_name, &found.key))
      found.kind = ENTRY_KIND_COUNT;
    int64_t used_us = last_use(survey->keeper, &found.key);
    found.used_us = MAX(microseconds(file.st_mtim), used_us);
    list_push(survey->arena, survey->files, found);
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

struct sweep keeper_measure(struct keeper *keeper) {
  g_autoptr(arena_t) arena = arena_new();
  struct survey survey = {keeper, arena};
  survey_store(&survey);
  return survey.result;
}

static void count_removed(struct survey *survey, const struct found *found) {
  survey->result.entries--;
  survey->result.bytes -= found->bytes;
  survey->result.removed_entries++;
  survey->result.removed_bytes += found->bytes;
}

static void evict(struct survey *survey, const struct found *found) {
  struct keeper *keeper = survey->keeper;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
  const struct known *known = g_hash_table_lookup(keeper->known, &found->key);
  if ((!known || !known->pins) &&
      unlinkat(keeper->store->place.fd, found->path, 0) == 0)
    count_removed(survey, found);
}

static void verify(struct survey *survey, const struct found *found) {
  struct store *store = survey->keeper->store;
  auto_entry entry = {0};
  // Reading an entry removes it if it is damaged.
  if (found->kind != ENTRY_KIND_COUNT &&
      !store_get(store, found->kind, &found->key, &entry) &&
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
static void save_usage(const struct keeper *keeper) {
  uint64_t words[] = {keeper->usage_bytes, ~keeper->usage_bytes};
  auto_fd fd = openat(keeper->store->place.fd, USAGE_FILE,
                      O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  io_write_all(fd, span_of(words, sizeof words));
}

static uint64_t load_usage(const struct keeper *keeper) {
  uint64_t words[2];
  auto_fd fd =
      openat(keeper->store->place.fd, USAGE_FILE, O_RDONLY | O_CLOEXEC);
  return io_read_all(fd, words, sizeof words) == 0 && words[0] == ~words[1]
             ? words[0]
             : UNKNOWN;
}

static struct sweep sweep(struct keeper *keeper, enum sweep_kind kind) {
  g_autoptr(arena_t) arena = arena_new();
  struct survey survey = {keeper, arena};
  store_take_written(keeper->store);
  survey_store(&survey);
  survey_folder(&survey, STORE_STAGING, ENTRY_KIND_COUNT);

  // Going well below the limit keeps sweeps rare.
  uint64_t limit = keeper->limit_bytes;
  uint64_t goal = survey.result.bytes > limit ? limit - (limit / 8) : limit;
  if (survey.files.count)
    qsort(survey.files.at, survey.files.count, sizeof(struct found),
          by_last_use);
  FOR_EACH (found, survey.files)
    if (kind == SWEEP_VERIFY)
      verify(&survey, found);
    else if (kind == SWEEP_CLEAR || survey.result.bytes > goal)
      evict(&survey, found);
  keeper->usage_bytes = survey.result.bytes;
  save_usage(keeper);
  return survey.result;
}

struct sweep keeper_sweep(struct keeper *keeper, enum sweep_kind kind) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->sweep_lock);
  return sweep(keeper, kind);
}

void keeper_settle(struct keeper *keeper) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->sweep_lock);
  if (keeper->usage_bytes == UNKNOWN)
    keeper->usage_bytes = load_usage(keeper);
  uint64_t written = store_take_written(keeper->store);
  if (keeper->usage_bytes == UNKNOWN ||
      keeper->usage_bytes + written > keeper->limit_bytes) {
    sweep(keeper, SWEEP_PRUNE);
  } else if (written) {
    keeper->usage_bytes += written;
    save_usage(keeper);
  }
}
