// Framing, for clients and workers alike: a header, then one msgpack record.
#pragma once

#include "common/base/record.h"

G_BEGIN_DECLS

enum { FRAME_VERSION = 1, FRAME_HEADER_BYTES = 8 };

// On the wire: the body's size in four bytes, the version in two and the type
// in two, all little-endian. That layout is the same in every version.
struct frame {
  uint32_t type;
  uint32_t version;
  struct span body;
};

GBytes *frame_encode(uint32_t type, const struct schema *schema,
                     const void *record);

// Fills `frame` from a header. The body is taken to follow it in memory.
int frame_parse_header(const uint8_t *header, size_t limit_bytes,
                       struct frame *frame, struct error *err);

// Blocking calls. The body of a received frame lives in `arena`.
int frame_send(int fd, uint32_t type, const struct schema *schema,
               const void *record, struct error *err);
int frame_receive(int fd, struct arena *arena, struct frame *frame,
                  struct error *err);

// A blob crosses a socket as one lz4 frame that states its content size.
GBytes *blob_compress(struct span data);
GBytes *blob_decompress(struct span lz4, struct error *err); // NULL on failure.

G_END_DECLS
