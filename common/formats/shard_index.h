// The index of one backend, a .thinlto.bc file, and the modules that it names.
#pragma once

#include "common/formats/module.h"

G_BEGIN_DECLS

struct shard_index {
  // There are none if the thin link dropped the module.
  LIST(const char *) paths;
  // The same index with each path replaced by its position in `paths`. lld puts
  // its process id into the paths of archive members.
  struct span portable;
};

// LLVM extends the sign of each byte of a path as it writes it. So a byte that
// is not ASCII sets bits of those after it, and of the module's hash. This
// tells whether `written` may have come from `path`.
bool shard_index_may_name(const char *written, const char *path);

// Unless `hashes` is NULL, it has the hash to give each path's module. The
// error does not name the file.
int shard_index_read(struct span data, const struct module_hash *hashes,
                     struct arena *arena, struct shard_index *index,
                     struct error *err);

G_END_DECLS
