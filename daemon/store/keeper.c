#include "daemon/store/keeper.h"

#include "proto/base/io.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define USAGE_FILE "usage"
#define UNKNOWN UINT64_MAX

enum {
  KNOWN_LIMIT = 200000,    // Entries whose last use and soundness we remember.
  KNOWN_GIST_BYTES = 1024, // An entry with a larger one is read each time.
  // File times are coarse, so a change this soon after another may not show.
  SETTLED_US = 20000,
  ABANDONED_S = 3600, // A staged file this old has lost its writer.
};

struct known {
  struct digest key;
  uint32_t pins;
  int64_t used_us;
  // Set once the file with these properties was found sound.
  GBytes *gist;
  ino_t inode;
  off_t size;
  int64_t changed_us;
};

struct keeper {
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
  g_bytes_unref(known->gist);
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
  // The caller must not find a file that is about to go.
  while (keeper->evicting && digest_equal(keeper->evicting, key))
    g_cond_wait(&keeper->evicted, &keeper->lock);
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

static GBytes *recall(struct keeper *keeper, const struct digest *key,
                      const struct stat *file) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
  const struct known *known = g_hash_table_lookup(keeper->known, key);
  if (!known || !known->gist || known->inode != file->st_ino ||
      known->size != file->st_size ||
      known->changed_us != microseconds(file->st_ctim))
    return NULL;
  return g_bytes_ref(known->gist);
}

static void remember(struct keeper *keeper, const struct digest *key,
                     const struct stat *file, GBytes *gist) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
  struct known *known = g_hash_table_lookup(keeper->known, key);
  if (!known || g_bytes_get_size(gist) > KNOWN_GIST_BYTES)
    return;
  g_bytes_unref(known->gist);
  known->gist = g_bytes_ref(gist);
  known->inode = file->st_ino;
  known->size = file->st_size;
  known->changed_us = microseconds(file->st_ctim);
}

GBytes *keeper_check(struct keeper *keeper, const struct digest *key,
                     gist_fn *gist_of) {
  struct entry_name name = store_name(ENTRY_OBJECT, key);
  struct stat file;
  if (fstatat(keeper->store->place.fd, name.text, &file, 0) < 0)
    return NULL;
  GBytes *gist = recall(keeper, key, &file);
  if (gist)
    return gist;
  bool settled = g_get_real_time() - microseconds(file.st_ctim) > SETTLED_US;
  auto_entry entry = {0};
  if (store_get(keeper->store, ENTRY_OBJECT, key, &entry))
    gist = gist_of(&entry);
  if (gist && settled)
    remember(keeper, key, &file, gist);
  return gist;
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
  struct keeper *keeper;
  struct arena *arena;
  GArray *files; // NULL if they are only counted.
  struct sweep result;
};

static int64_t last_use(struct keeper *keeper, const struct digest *key) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
  const struct known *known = g_hash_table_lookup(keeper->known, key);
  return known ? known->used_us : 0;
}

static void list_file(struct survey *survey, const char *folder,
                      const char *name, struct found found) {
  if (found.kind == ENTRY_KIND_COUNT || !digest_parse(name, &found.key) ||
      strcmp(name, digest_hex(&found.key).text) != 0)
    found.path = arena_printf(survey->arena, "%s/%s", folder, name);
  int64_t used_us = last_use(survey->keeper, &found.key);
  found.used_us = MAX(found.used_us, used_us);
  g_array_append_val(survey->files, found);
}

// `kind` is ENTRY_KIND_COUNT for a folder that holds no entries.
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

struct sweep keeper_measure(struct keeper *keeper) {
  struct survey survey = {keeper};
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
static bool begin_eviction(struct keeper *keeper, const struct digest *key) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
  const struct known *known = g_hash_table_lookup(keeper->known, key);
  keeper->evicting = known && known->pins ? NULL : key;
  return keeper->evicting;
}

static void end_eviction(struct keeper *keeper) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
  keeper->evicting = NULL;
  g_cond_broadcast(&keeper->evicted);
}

static void evict(struct survey *survey, const struct found *found) {
  struct keeper *keeper = survey->keeper;
  if (!begin_eviction(keeper, &found->key))
    return;
  struct entry_name name;
  if (!found->path)
    name = store_name(found->kind, &found->key);
  if (unlinkat(keeper->store->place.fd, found->path ?: name.text, 0) == 0)
    count_removed(survey, found);
  end_eviction(keeper);
}

static void verify(struct survey *survey, const struct found *found) {
  struct store *store = survey->keeper->store;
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

struct sweep keeper_sweep(struct keeper *keeper, enum sweep_kind kind) {
  g_autoptr(arena_t) arena = arena_new();
  g_autoptr(GArray) files = g_array_new(false, false, sizeof(struct found));
  struct survey survey = {keeper, arena, files};
  store_take_written(keeper->store);
  survey_store(&survey);
  survey_folder(&survey, STORE_STAGING, ENTRY_KIND_COUNT);

  // Going well below the limit keeps sweeps rare.
  uint64_t limit = keeper->limit_bytes;
  uint64_t goal = survey.result.bytes > limit ? limit - (limit / 8) : limit;
  g_array_sort(files, by_last_use);
  for (guint i = 0; i < files->len; i++) {
    const struct found *found = &g_array_index(files, struct found, i);
    if (kind == SWEEP_VERIFY)
      verify(&survey, found);
    else if (kind == SWEEP_CLEAR || survey.result.bytes > goal)
      evict(&survey, found);
  }
  keeper->usage_bytes = survey.result.bytes;
  save_usage(keeper);
  return survey.result;
}

void keeper_settle(struct keeper *keeper) {
  if (keeper->usage_bytes == UNKNOWN)
    keeper->usage_bytes = load_usage(keeper);
  uint64_t written = store_take_written(keeper->store);
  if (keeper->usage_bytes == UNKNOWN ||
      keeper->usage_bytes + written > keeper->limit_bytes) {
    keeper_sweep(keeper, SWEEP_PRUNE);
  } else if (written) {
    keeper->usage_bytes += written;
    save_usage(keeper);
  }
}
