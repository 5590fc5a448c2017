// Results as differences from the original function.
#include "daemon/worker/function_cache/ir/delta.h"

#include "common/store/fragments.h"

#include <lz4.h>

// lz4 reaches no further back than this. A result starts like the original.
static int dictionary_size(struct span original) {
  return (int)MIN(original.size, (size_t)60 << 10);
}

GBytes *delta_encode(struct span original, struct span result) {
  if (result.size > FRAGMENT_MAX_BYTES)
    return NULL;
  uint32_t header = GUINT32_TO_LE((uint32_t)result.size);
  int room = LZ4_compressBound((int)result.size);
  char *delta = g_malloc(sizeof header + (size_t)room);
  memcpy(delta, &header, sizeof header);

  LZ4_stream_t stream;
  LZ4_initStream(&stream, sizeof stream);
  LZ4_loadDict(&stream, (const char *)original.data, dictionary_size(original));
  int size = LZ4_compress_fast_continue(&stream, (const char *)result.data,
                                        delta + sizeof header, (int)result.size,
                                        room, 1);
  return g_bytes_new_take(delta, sizeof header + (size_t)size);
}

GBytes *delta_decode(struct span original, struct span delta) {
  uint32_t size = 0;
  if (delta.size < sizeof size || delta.size > FRAGMENT_MAX_BYTES)
    return NULL;
  memcpy(&size, delta.data, sizeof size);
  size = GUINT32_FROM_LE(size);
  if (!size || size > FRAGMENT_MAX_BYTES)
    return NULL;
  g_autofree char *result = g_malloc(size);
  int found = LZ4_decompress_safe_usingDict(
      (const char *)delta.data + sizeof size, result,
      (int)(delta.size - sizeof size), (int)size, (const char *)original.data,
      dictionary_size(original));
  if (found != (int)size)
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&result), size);
}
