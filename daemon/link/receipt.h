// All that a link needs to know of an object's entry. It is small, because the
// object and its side files stay in the store, where the client reads them.
#pragma once

#include "daemon/job/job.h"
#include "daemon/store/store.h"

struct receipt {
  uint64_t object_bytes;
  LIST(struct diagnostic) diagnostics;
  LIST(struct output) outputs; // They lack the entry's path.
  LIST(const char *) reads;    // As in a product.
  struct text_sizes text;
};

extern const struct schema receipt_schema;

// Returns the encoded receipt, or NULL if the entry's meta is no product.
GBytes *receipt_of(const struct entry *entry);
