// The first byte is a message's type and the rest its body. What the guard lets
// through must pass it again unchanged.
#include "daemon/gateway/request_filter.h"

#include "common/base/limits.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size)
    return 0;
  struct error err;
  struct frame frame = {data[0], FRAME_VERSION, span_of(data + 1, size - 1)};
  g_autoptr(GBytes) once = request_filter(&frame, &err);
  if (!once || !g_bytes_get_size(once))
    return 0;
  frame_parse_header(g_bytes_get_data(once, NULL), LIMIT_FRAME_BYTES, &frame,
                     &err);
  g_autoptr(GBytes) twice = request_filter(&frame, &err);
  if (!twice || !g_bytes_equal(once, twice))
    abort();
  return 0;
}
