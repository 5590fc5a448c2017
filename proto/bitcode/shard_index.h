// The index of one backend, a .thinlto.bc file, and the modules that it names.
#pragma once

#include "proto/base/arena.h"
#include "proto/base/error.h"

G_BEGIN_DECLS

struct shard_index {
  // There are none if the thin link dropped the module.
  LIST(const char *) paths;
  // The same index with each path replaced by its position in `paths`. lld puts
  // its process id into the paths of archive members.
  struct span portable;
};

// The error does not name the file.
int shard_index_read(struct span data, struct arena *arena,
                     struct shard_index *index, struct error *err);

G_END_DECLS
