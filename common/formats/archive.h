// Reads GNU archives, thin ones too, through a descriptor. Most of an archive
// is of no interest here, so reading headers is cheaper than mapping it.
#pragma once

#include "common/base/arena.h"

enum { ARCHIVE_MAGIC_BYTES = 8, ARCHIVE_HEADER_BYTES = 60 };

struct archive {
  int fd;
  const char *path;
  struct arena *arena;
  uint64_t size;
  bool is_thin;
  uint64_t next; // The offset of the next header.
  struct span long_names;
};

struct archive_member {
  const char *name;
  uint64_t offset; // Of its data, which a thin archive does not have.
  uint64_t size;
  uint8_t magic[4];
};

// Returns false unless `fd` is an archive. It borrows `fd` and `path`.
bool archive_open(struct archive *archive, int fd, const char *path,
                  struct arena *arena);

// Returns false at the end, or at a malformed header.
bool archive_next(struct archive *archive, struct archive_member *member);

// Reads the member whose data is at `offset`.
bool archive_member_at(const struct archive *archive, uint64_t offset,
                       struct archive_member *member);

// The file that holds a member of a thin archive.
const char *archive_member_path(const struct archive *archive,
                                const struct archive_member *member);
