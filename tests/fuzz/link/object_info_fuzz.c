// Takes any bytes as the meta of an object. Its info must lead to the side
// files in the entry's file.
#include "daemon/link/object_info.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char object[] = "object";
  auto_entry entry = {g_bytes_new(object, sizeof object),
                      g_bytes_new(data, size)};
  g_autoptr(GBytes) bytes = object_info_of(&entry);
  if (!bytes)
    return 0;
  g_autoptr(arena_t) arena = arena_new();
  struct object_info info;
  struct error err;
  int rc = record_decode(&object_info_schema, span_of_bytes(bytes), arena,
                         &info, &err);
  g_assert(rc == 0);
  FOR_EACH (output, info.outputs) {
    uint64_t offset = output->offset - sizeof object;
    g_assert(offset <= size && output->size <= size - offset);
    g_assert(digest_matches(&output->id, span_of(data + offset, output->size)));
  }
  return 0;
}
