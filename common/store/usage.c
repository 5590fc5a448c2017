#include "common/store/usage.h"

#include "common/base/io.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define USAGE_FILE "usage"
#define WRITTEN_FILE "written"

enum { BLOCK_BYTES = 4096 };

static int open_to_write(const struct store *store, const char *name,
                         int flags) {
  return openat(store->dir.fd, name, O_WRONLY | O_CREAT | O_CLOEXEC | flags,
                0600);
}

void usage_add(const struct store *store, uint64_t bytes) {
  size_t blocks = (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES;
  g_autofree void *marks = g_malloc0(blocks);
  auto_fd fd = open_to_write(store, WRITTEN_FILE, O_APPEND);
  // If this fails, so will the write that it announces.
  TEMP_FAILURE_RETRY(write(fd, marks, blocks));
}

uint64_t usage_added(const struct store *store) {
  struct stat status;
  return fstatat(store->dir.fd, WRITTEN_FILE, &status, 0) == 0
             ? (uint64_t)status.st_size * BLOCK_BYTES
             : 0;
}

void usage_clear_added(const struct store *store) {
  unlinkat(store->dir.fd, WRITTEN_FILE, 0);
}

uint64_t usage_saved(const struct store *store) {
  uint64_t words[2];
  auto_fd fd = openat(store->dir.fd, USAGE_FILE, O_RDONLY | O_CLOEXEC);
  return io_read_all(fd, words, sizeof words) == 0 && words[0] == ~words[1]
             ? words[0]
             : USAGE_UNKNOWN;
}

void usage_save(const struct store *store, uint64_t bytes) {
  uint64_t words[] = {bytes, ~bytes};
  auto_fd fd = open_to_write(store, USAGE_FILE, 0);
  io_write_all(fd, span_of(words, sizeof words));
}
