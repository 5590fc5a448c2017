#include "client/ld/peek.h"

#include "common/base/mapping.h"

#include <errno.h>
#include <fcntl.h>

void peek_failed(struct command *command, const char *path) {
  if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == EIO ||
      errno == ESTALE)
    command->read_failure = arena_printf(command->arena, "cannot read %s: %s",
                                         path, g_strerror(errno));
}

int peek_open(struct command *command, const char *path) {
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    peek_failed(command, path);
  return fd;
}

GBytes *peek_file(struct command *command, const char *path) {
  struct error ignored;
  GBytes *file = mapping_of_file(path, &ignored);
  if (!file)
    peek_failed(command, path);
  return file;
}
