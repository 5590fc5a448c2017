#include "client/lib/output.h"

#include "common/base/io.h"
#include "common/base/limits.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// Returns NULL unless the file has the output's contents at `offset`.
static GBytes *read_from(const struct output *output, const char *path,
                         uint64_t offset) {
  auto_fd fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0 || output->size > LIMIT_BLOB_BYTES)
    return NULL;
  g_autofree void *data = g_malloc(output->size);
  if (lseek(fd, (off_t)offset, SEEK_SET) < 0 ||
      io_read_all(fd, data, output->size) < 0 ||
      !digest_matches(&output->id, span_of(data, output->size)))
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&data), output->size);
}

GBytes *output_read(const struct output *output, struct error *err) {
  if (!*output->path)
    return blob_decompress(output->lz4, err);
  GBytes *data = read_from(output, output->path, output->offset);
  if (!data)
    error_format(err, false, "cannot read %s from the cache", output->name);
  return data;
}

bool output_renew(const struct output *output) {
  struct stat file;
  if (!*output->path || lstat(output->name, &file) < 0 ||
      !S_ISREG(file.st_mode) || (uint64_t)file.st_size != output->size)
    return false;
  g_autoptr(GBytes) same = read_from(output, output->name, 0);
  return same && utimensat(AT_FDCWD, output->name, NULL, 0) == 0;
}
