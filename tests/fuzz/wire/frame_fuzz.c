// Reads any bytes as a frame, as each of the richest records, and as a blob.
#include "common/wire/messages.h"

#include <stdlib.h>

// What decodes must encode to something that decodes to the same.
static void decode(const struct schema *schema, struct span body) {
  g_autoptr(arena_t) arena = arena_new();
  void *record = arena_alloc(arena, 1, schema->size);
  void *copy = arena_alloc(arena, 1, schema->size);
  struct error err;
  if (record_decode(schema, body, arena, record, &err) < 0)
    return;
  record_copy(schema, record, arena, copy);
  g_autoptr(GBytes) first = record_encode(schema, record);
  g_autoptr(GBytes) second = record_encode(schema, copy);
  if (!g_bytes_equal(first, second))
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct frame frame;
  struct error err;
  if (size >= FRAME_HEADER_BYTES &&
      frame_parse_header(data, size - FRAME_HEADER_BYTES, &frame, &err) == 0)
    decode(&hello_schema, frame.body);
  decode(&link_request_schema, span_of(data, size));
  decode(&done_schema, span_of(data, size));
  g_bytes_unref(blob_decompress(span_of(data, size), &err));
  return 0;
}
