// Reads any bytes as an index and as a module. A portable index is a fixed
// point.
#include "common/formats/module.h"
#include "common/formats/shard_index.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(arena_t) arena = arena_new();
  struct error err;
  struct shard_index index;
  struct shard_index again;
  module_traits_of(span_of(data, size), arena);
  if (shard_index_read(span_of(data, size), NULL, arena, &index, &err) == 0 &&
      (shard_index_read(index.portable, NULL, arena, &again, &err) < 0 ||
       !span_equal(index.portable, again.portable)))
    abort();
  return 0;
}
