#include "common/base/mapping.h"

#include "common/base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void unmap(void *context) {
  struct span *pages = context;
  munmap((void *)pages->data, pages->size);
  g_free(pages);
}

GBytes *mapping_of_range(int fd, uint64_t offset, size_t size) {
  if (!size)
    return g_bytes_new_static("", 0);
  size_t slack = offset % (size_t)getpagesize();
  void *start = mmap(NULL, slack + size, PROT_READ, MAP_PRIVATE, fd,
                     (off_t)(offset - slack));
  if (start == MAP_FAILED)
    return NULL;
  struct span pages = span_of(start, slack + size);
  return g_bytes_new_with_free_func(pages.data + slack, size, unmap,
                                    g_memdup2(&pages, sizeof pages));
}

static GBytes *map_whole(int fd) {
  struct stat status;
  if (fstat(fd, &status) < 0)
    return NULL;
  if (S_ISREG(status.st_mode))
    return mapping_of_range(fd, 0, (size_t)status.st_size);
  errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
  return NULL;
}

GBytes *mapping_of_file(const char *path, struct error *err) {
  auto_fd fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  GBytes *bytes = fd < 0 ? NULL : map_whole(fd);
  if (!bytes)
    error_format(err, true, "cannot read %s", path);
  return bytes;
}
