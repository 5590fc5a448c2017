// Hides the debug info of any bytes, which may clear bits but never set one.
#include "common/formats/metadata.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  enum { MAGIC_BYTES = 4, KIND_COUNT = 40 };
  if (size <= MAGIC_BYTES)
    return 0;
  g_autofree uint8_t *copy = g_memdup2(data, size);
  g_autoptr(GArray) hidden =
      metadata_hide(copy + MAGIC_BYTES, size - MAGIC_BYTES, KIND_COUNT);
  for (guint i = 0; i < hidden->len; i++)
    g_assert(g_array_index(hidden, struct metadata_attachment, i).kind <
             KIND_COUNT);
  for (size_t i = 0; i < size; i++)
    g_assert(!(copy[i] & ~data[i]));
  return 0;
}
