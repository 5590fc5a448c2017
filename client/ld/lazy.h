// Bitcode that is linked only if it is needed: the libcalls that it defines,
// and whether each linker can find it.
#pragma once

#include "common/formats/archive.h"
#include "client/ld/command.h"

struct lazy_member {
  uint64_t offset;
  uint64_t size;
  const char *own_path; // In a thin archive.
  bool is_indexed;      // Private to lazy.c.
};

typedef LIST(struct lazy_member) member_list;

// For a file after --start-lib.
void lazy_note_file(struct command *command, const char *path);

// `bitcode` lists those members of the archive, by offset.
void lazy_note_archive(struct command *command, const struct archive *archive,
                       member_list bitcode);
