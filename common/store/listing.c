#include "common/store/listing.h"

#include "common/base/io.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

static DIR *open_folder(const struct store *store, const char *folder) {
  int fd = openat(store->dir.fd, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  return fd < 0 ? NULL : fdopendir(fd);
}

// Returns the name of the next regular file, or NULL.
static const char *next_file(DIR *dir, struct stat *status) {
  for (struct dirent *item; dir && (item = readdir(dir));)
    if (fstatat(dirfd(dir), item->d_name, status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(status->st_mode))
      return item->d_name;
  return NULL;
}

void listing_visit(const struct store *store, struct arena *arena,
                   listed_fn *visit, void *context) {
  for (enum entry_kind kind = 0; kind <= ENTRY_KIND_COUNT; kind++) {
    bool has_entries = kind < ENTRY_KIND_COUNT;
    const char *folder = has_entries ? store_folder(kind) : STORE_FRAGMENTS;
    g_autoptr(DIR) dir = open_folder(store, folder);
    struct stat status;
    for (const char *name; (name = next_file(dir, &status));) {
      struct listed file = {
          .kind = kind,
          .bytes = (uint64_t)MAX(status.st_size, status.st_blocks * S_BLKSIZE),
          .used_us = io_time_us(status.st_mtim)};
      if (!has_entries || !digest_parse(name, &file.key) ||
          strcmp(name, digest_hex(&file.key).text) != 0)
        file.path = arena_printf(arena, "%s/%s", folder, name);
      visit(&file, context);
    }
  }
}

static void append(const struct listed *file, void *files) {
  g_array_append_vals(files, file, 1);
}

GArray *listing_new(const struct store *store, struct arena *arena) {
  GArray *files = g_array_new(false, false, sizeof(struct listed));
  listing_visit(store, arena, append, files);
  return files;
}

static int by_last_use(const void *a, const void *b) {
  int64_t left = ((const struct listed *)a)->used_us;
  int64_t right = ((const struct listed *)b)->used_us;
  return (left > right) - (left < right);
}

void listing_sort(GArray *files) {
  g_array_sort(files, by_last_use);
}

uint64_t listing_bytes(const GArray *files) {
  uint64_t bytes = 0;
  for (guint i = 0; i < files->len; i++)
    bytes += g_array_index(files, struct listed, i).bytes;
  return bytes;
}

bool listed_remove(const struct store *store, const struct listed *file) {
  struct entry_name name;
  if (!file->path)
    name = store_name(file->kind, &file->key);
  return unlinkat(store->dir.fd, file->path ?: name.text, 0) == 0;
}

// A writer locks its file before the first byte.
static bool is_abandoned(DIR *dir, const char *name,
                         const struct stat *status) {
  enum { LONGEST_WRITE_S = 3600 };
  auto_fd fd = openat(dirfd(dir), name, O_WRONLY | O_CLOEXEC);
  return time(NULL) - status->st_mtime > LONGEST_WRITE_S ||
         (status->st_size && flock(fd, LOCK_EX | LOCK_NB) == 0);
}

void listing_remove_abandoned(const struct store *store) {
  g_autoptr(DIR) dir = open_folder(store, STORE_STAGING);
  struct stat status;
  for (const char *name; (name = next_file(dir, &status));)
    if (is_abandoned(dir, name, &status))
      unlinkat(dirfd(dir), name, 0);
}
