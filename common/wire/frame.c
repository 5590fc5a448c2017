#include "common/wire/frame.h"

#include "common/base/io.h"
#include "common/base/limits.h"

#include <lz4frame.h>

struct header {
  uint32_t size;
  uint16_t version;
  uint16_t type;
};
G_STATIC_ASSERT(sizeof(struct header) == FRAME_HEADER_BYTES);

GBytes *frame_encode(uint32_t type, const struct schema *schema,
                     const void *record) {
  GByteArray *out = g_byte_array_sized_new(256);
  g_byte_array_set_size(out, FRAME_HEADER_BYTES);
  record_write(schema, record, out);
  struct header header = {GUINT32_TO_LE(out->len - FRAME_HEADER_BYTES),
                          GUINT16_TO_LE(FRAME_VERSION), GUINT16_TO_LE(type)};
  memcpy(out->data, &header, sizeof header);
  return g_byte_array_free_to_bytes(out);
}

int frame_parse_header(const uint8_t *header, size_t limit_bytes,
                       struct frame *frame, struct error *err) {
  struct header fields;
  memcpy(&fields, header, sizeof fields);
  *frame = (struct frame){
      .type = GUINT16_FROM_LE(fields.type),
      .version = GUINT16_FROM_LE(fields.version),
      .body = span_of(header + sizeof fields, GUINT32_FROM_LE(fields.size))};
  if (frame->body.size > limit_bytes)
    return error_set(err, "a message of %zu bytes is over the limit of %zu",
                     frame->body.size, limit_bytes);
  return 0;
}

int frame_send(int fd, uint32_t type, const struct schema *schema,
               const void *record, struct error *err) {
  g_autoptr(GBytes) bytes = frame_encode(type, schema, record);
  if (io_write_all(fd, span_of_bytes(bytes)) < 0)
    return error_errno(err, "cannot send a message");
  return 0;
}

int frame_receive(int fd, struct arena *arena, struct frame *frame,
                  struct error *err) {
  uint8_t header[FRAME_HEADER_BYTES];
  if (io_read_all(fd, header, sizeof header) < 0)
    return error_errno(err, "cannot receive a message");
  if (frame_parse_header(header, LIMIT_FRAME_BYTES, frame, err) < 0)
    return -1;
  void *body = g_malloc(frame->body.size);
  frame->body = arena_take(arena, g_bytes_new_take(body, frame->body.size));
  if (io_read_all(fd, body, frame->body.size) < 0)
    return error_errno(err, "cannot receive a message");
  return 0;
}

GBytes *blob_compress(struct span data) {
  LZ4F_preferences_t preferences = {.frameInfo.contentSize = data.size};
  size_t capacity = LZ4F_compressFrameBound(data.size, &preferences);
  void *lz4 = g_malloc(capacity);
  size_t size = LZ4F_compressFrame(lz4, capacity, data.size ? data.data : lz4,
                                   data.size, &preferences);
  g_assert(!LZ4F_isError(size));
  return g_bytes_new_take(g_realloc(lz4, size), size);
}

static GBytes *decompress(LZ4F_dctx *context, struct span lz4) {
  enum { BEST_RATIO = 256 }; // No lz4 data expands further.
  LZ4F_frameInfo_t info;
  size_t header = lz4.size;
  if (LZ4F_isError(LZ4F_getFrameInfo(context, &info, lz4.data, &header)) ||
      info.contentSize > MIN(LIMIT_BLOB_BYTES, lz4.size * BEST_RATIO))
    return NULL;
  size_t size = info.contentSize;
  size_t rest = lz4.size - header;
  g_autofree void *data = g_malloc(size + 1);
  if (LZ4F_decompress(context, data, &size, lz4.data + header, &rest, NULL) ||
      header + rest != lz4.size)
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&data), size);
}

GBytes *blob_decompress(struct span lz4, struct error *err) {
  LZ4F_dctx *context = NULL;
  GBytes *data = NULL;
  if (!LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)))
    data = decompress(context, lz4);
  LZ4F_freeDecompressionContext(context);
  if (!data)
    error_format(err, false, "a blob is malformed or over %zu MiB",
                 LIMIT_BLOB_BYTES >> 20);
  return data;
}
