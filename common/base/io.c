#include "common/base/io.h"

#include "common/base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

void io_close(const int *fd) {
  int cause = errno;
  if (*fd >= 0)
    close(*fd);
  errno = cause;
}

int io_read_all(int fd, void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t n = TEMP_FAILURE_RETRY(read(fd, (char *)data + done, size - done));
    if (n == 0)
      errno = EPIPE;
    if (n <= 0)
      return -1;
    done += (size_t)n;
  }
  return 0;
}

int io_write_all(int fd, struct span data) {
  while (data.size) {
    ssize_t n = send(fd, data.data, data.size, MSG_NOSIGNAL);
    if (n < 0 && errno == ENOTSOCK)
      n = write(fd, data.data, data.size);
    if (n < 0 && errno != EINTR)
      return -1;
    if (n > 0)
      data = span_of(data.data + n, data.size - (size_t)n);
  }
  return 0;
}

GBytes *io_read_fd(int fd) {
  struct stat status;
  if (fstat(fd, &status) < 0)
    return NULL;
  size_t size = (size_t)status.st_size;
  if (!S_ISREG(status.st_mode)) {
    errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    return NULL;
  }
  if (size > LIMIT_BLOB_BYTES) {
    errno = EFBIG;
    return NULL;
  }
  g_autofree void *data = g_malloc(size);
  if (lseek(fd, 0, SEEK_SET) < 0 || io_read_all(fd, data, size) < 0)
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&data), size);
}

GBytes *io_read_file(const char *path, struct error *err) {
  // Without O_NONBLOCK, opening a pipe would wait for its writer.
  auto_fd fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  GBytes *bytes = fd < 0 ? NULL : io_read_fd(fd);
  if (!bytes)
    error_format(err, true, "cannot read %s", path);
  return bytes;
}

int io_write_file(const char *path, struct span data, struct error *err) {
  g_autofree char *dir = g_path_get_dirname(path);
  if (g_mkdir_with_parents(dir, 0777) < 0)
    return error_errno(err, "cannot create %s", dir);
  // Renaming over a device such as /dev/null would destroy it.
  struct stat status;
  bool special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
  g_autofree char *staged = g_strdup_printf("%s/.ltod-XXXXXX", dir);
  auto_fd fd = special ? open(path, O_WRONLY | O_CLOEXEC)
                       : g_mkstemp_full(staged, O_WRONLY | O_CLOEXEC, 0666);
  if (fd >= 0 && io_write_all(fd, data) == 0 &&
      (special || rename(staged, path) == 0))
    return 0;
  error_format(err, true, "cannot write %s", path);
  if (fd >= 0 && !special)
    unlink(staged);
  return -1;
}

char *io_make_temporary_dir(const char *fallback, struct error *err) {
  const char *parents[] = {g_get_tmp_dir(), "/tmp", fallback, NULL};
  for (const char **parent = parents; *parent; parent++) {
    g_autofree char *path = g_build_filename(*parent, "ltod-XXXXXX", NULL);
    if (g_mkdtemp(path))
      return g_canonicalize_filename(path, NULL);
    if (parent == parents)
      error_format(err, true, "cannot make a temporary folder in %s", *parent);
  }
  return NULL;
}

static int remove_file(const char *path, const struct stat *status, int type,
                       struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  (void)remove(path);
  return 0;
}

void io_remove_tree(const char *path) {
  enum { OPEN_DIRECTORIES = 8 };
  nftw(path, remove_file, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}
