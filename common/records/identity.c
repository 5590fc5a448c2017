// The worker's identity, which is in every key.
#include "common/base/io.h"
#include "common/records/job.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <unistd.h>

static bool read_at(int fd, void *data, size_t size, uint64_t offset) {
  return pread(fd, data, size, (off_t)offset) == (ssize_t)size;
}

// The notes hold the build id, which the linker computes over the whole
// program. Reading it is far quicker than hashing a program of this size.
static bool add_notes(struct hasher *hasher, int fd) {
  ElfW(Ehdr) header = {0};
  ElfW(Phdr) segment;
  uint8_t notes[1024];
  bool found = false;
  read_at(fd, &header, sizeof header, 0);
  for (size_t i = 0; i < header.e_phnum; i++)
    if (read_at(fd, &segment, sizeof segment,
                header.e_phoff + (i * sizeof segment)) &&
        segment.p_type == PT_NOTE && segment.p_filesz <= sizeof notes &&
        read_at(fd, notes, segment.p_filesz, segment.p_offset)) {
      hasher_add(hasher, span_of(notes, segment.p_filesz));
      found = true;
    }
  return found;
}

// Opens the file as it is now, which is the one that a new worker would load.
static int open_math_library(void) {
  void *library = dlopen(LIBM_SO, RTLD_LAZY);
  struct link_map *map = NULL;
  if (!library || dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) < 0)
    return -1;
  return open(map->l_name, O_RDONLY | O_CLOEXEC);
}

int job_worker_identity(int fd, struct digest *out, struct error *err) {
  struct hasher hasher;
  hasher_init(&hasher, "worker");
  if (!add_notes(&hasher, fd))
    return error_set(err, "the worker program has no build id");
  // LLVM folds calls such as sin(1) with it, and its versions round
  // differently.
  auto_fd math = open_math_library();
  if (!add_notes(&hasher, math))
    return error_set(err, "cannot read the build id of " LIBM_SO);
  *out = hasher_finish(&hasher);
  return 0;
}
