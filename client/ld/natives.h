// What LTO must know about a link's native objects.
#pragma once

#include "client/ld/command.h"

// An object, in a file of its own or in an archive.
struct native_input {
  const char *path;
  uint64_t offset;
  uint64_t size; // 0 for a whole file.
};

// Notes fat objects, and common and absolute symbols. Members of one archive
// must be next to each other.
void natives_examine(struct command *command, const struct native_input *inputs,
                     size_t count);
