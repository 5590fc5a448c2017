// Files mapped into memory, which is cheaper than reading those that are only
// hashed or looked into.
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

// Returns NULL with errno set.
GBytes *mapping_of_range(int fd, uint64_t offset, size_t size);

// Returns NULL unless `path` is a readable regular file.
GBytes *mapping_of_file(const char *path, struct error *err);
