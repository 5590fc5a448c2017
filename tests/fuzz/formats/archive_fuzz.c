// Walks the members of an archive.
#include "common/base/io.h"
#include "common/formats/archive.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(arena_t) arena = arena_new();
  auto_fd fd = memfd_create("archive", MFD_CLOEXEC);
  struct archive archive;
  if (io_write_all(fd, span_of(data, size)) < 0 ||
      !archive_open(&archive, fd, "archive", arena))
    return 0;
  for (struct archive_member member; archive_next(&archive, &member);)
    g_assert(archive.is_thin || member.offset + member.size <= size);
  return 0;
}
