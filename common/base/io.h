// Whole reads and writes on descriptors and files.
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

G_BEGIN_DECLS

void io_close(const int *fd); // Accepts -1, and keeps errno.

// Declares a descriptor that is closed when it leaves scope.
#define auto_fd __attribute__((cleanup(io_close))) int

// These return 0, or -1 with errno set. An early end of file is EPIPE. Writing
// to a closed socket raises no signal.
int io_read_all(int fd, void *data, size_t size);
int io_write_all(int fd, struct span data);

// Reads a regular file from its start. Returns NULL with errno set.
GBytes *io_read_fd(int fd);

// Returns NULL on failure, with errno set too.
GBytes *io_read_file(const char *path, struct error *err);

// Replaces `path` atomically, creating its directories if need be.
int io_write_file(const char *path, struct span data, struct error *err);

static inline int64_t io_time_us(struct timespec time) {
  return (time.tv_sec * G_USEC_PER_SEC) + (time.tv_nsec / 1000);
}

// Makes a private directory in TMPDIR, or else in /tmp, or else in `fallback`,
// which may be NULL. Returns its absolute path, or NULL. Free it.
char *io_make_temporary_dir(const char *fallback, struct error *err);

// Removes a directory and all in it, following no links.
void io_remove_tree(const char *path);

G_END_DECLS
