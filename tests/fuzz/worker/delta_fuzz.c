// Takes the halves of any bytes as a function and a delta, and as a function
// and a result, which must come back.
#include "daemon/worker/function_cache/ir/delta.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size)
    return 0;
  struct span original = span_of(data, size / 2);
  struct span rest = span_of(data + original.size, size - original.size);
  g_bytes_unref(delta_decode(original, rest));
  g_autoptr(GBytes) delta = delta_encode(original, rest);
  g_autoptr(GBytes) result = delta_decode(original, span_of_bytes(delta));
  g_assert(result && span_equal(span_of_bytes(result), rest));
  return 0;
}
