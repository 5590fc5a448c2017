// Walks the members and the index of an archive.
#include "common/formats/archive.h"
#include "client/ld/libcalls.h"
#include "common/base/io.h"

#include <sys/mman.h>

static void on_symbol(void *archive, const char *name, uint64_t offset) {
  struct archive_member member;
  libcalls_contain(name);
  archive_member_at(archive, offset, &member);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(arena_t) arena = arena_new();
  auto_fd fd = memfd_create("archive", MFD_CLOEXEC);
  struct archive archive;
  if (io_write_all(fd, span_of(data, size)) < 0 ||
      !archive_open(&archive, fd, "archive", arena))
    return 0;
  for (struct archive_member member; archive_next(&archive, &member);)
    g_assert(archive.is_thin || member.offset + member.size <= size);
  archive_walk_index(&archive, on_symbol, &archive);
  return 0;
}
