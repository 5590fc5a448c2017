// All that a link needs to know of an object's entry. It is small, because the
// object and its side files stay in the store, where the client reads them.
#pragma once

#include "common/records/job.h"
#include "common/store/store.h"

struct object_info {
  uint64_t object_bytes;
  LIST(struct diagnostic) diagnostics;
  LIST(struct output) outputs; // They lack the entry's path.
  LIST(const char *) reads;    // As in a product.
  struct text_sizes text;
};

extern const struct schema object_info_schema;

// Returns the encoded record, or NULL if the entry's meta is no product.
GBytes *object_info_of(const struct entry *entry);
