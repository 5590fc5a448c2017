// Reads any bytes as the files of the history, and as a name to show. As no
// mutation keeps a checksum, the records inside are tried bare too.
#include "common/base/display.h"
#include "common/records/record_file.h"
#include "daemon/history/baseline.h"
#include "daemon/history/bundle.h"
#include "daemon/history/history.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const struct schema *const schemas[] = {
      &link_record_schema, &baseline_schema, &bundle_schema};
  g_autoptr(arena_t) arena = arena_new();
  struct span input = span_of(data, size);
  struct error err;
  for (size_t i = 0; i < G_N_ELEMENTS(schemas); i++) {
    const struct schema *schema = schemas[i];
    void *record = arena_alloc(arena, 1, schema->size);
    record_file_decode(schema, input, arena, record, &err);
    if (record_decode(schema, input, arena, record, &err) < 0)
      continue;
    struct span file = arena_take(arena, record_file_encode(schema, record));
    if (record_file_decode(schema, file, arena, record, &err) < 0)
      abort();
  }
  g_autofree char *printable = display_printable(arena_text(arena, input));
  if (!g_utf8_validate(printable, -1, NULL) || strpbrk(printable, "\033\r\n\a"))
    abort();
  return 0;
}
