// Reads any bytes as a store entry. None can guess a checksum.
#include "common/store/store.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct span payload;
  struct span meta;
  struct digest key = digest_of(span_of(data, size));
  if (store_parse(span_of(data, size), ENTRY_OBJECT, &key, &payload, &meta))
    abort();
  return 0;
}
