// The worker's identity, which is in every key.
#include "daemon/job/job.h"

#include <link.h>
#include <unistd.h>

static bool read_at(int fd, void *data, size_t size, uint64_t offset) {
  return pread(fd, data, size, (off_t)offset) == (ssize_t)size;
}

// The notes hold the build id, which the linker computes over the whole
// program. Reading it is far quicker than hashing a program of this size.
int job_worker_identity(int fd, struct digest *out, struct error *err) {
  ElfW(Ehdr) header = {0};
  ElfW(Phdr) segment;
  uint8_t notes[1024];
  bool found = false;
  struct hasher hasher;
  hasher_init(&hasher, "worker");
  read_at(fd, &header, sizeof header, 0);
  for (size_t i = 0; i < header.e_phnum; i++)
    if (read_at(fd, &segment, sizeof segment,
                header.e_phoff + (i * sizeof segment)) &&
        segment.p_type == PT_NOTE && segment.p_filesz <= sizeof notes &&
        read_at(fd, notes, segment.p_filesz, segment.p_offset)) {
      hasher_add(&hasher, span_of(notes, segment.p_filesz));
      found = true;
    }
  *out = hasher_finish(&hasher);
  return found ? 0 : error_set(err, "the worker program has no build id");
}
