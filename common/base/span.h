// Borrowed bytes, and counted arrays.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct span {
  const uint8_t *data;
  size_t size;
};

// A counted array that does not own its items.
#define LIST(type)                                                             \
  struct {                                                                     \
    type *at; /* NOLINT(bugprone-macro-parentheses) */                         \
    size_t count;                                                              \
  }

typedef LIST(const char *) text_list;

// Walks a LIST with `item` pointing at each element.
#define FOR_EACH(item, list)                                                   \
  for (__typeof__ (&*(list).at)(item) = (list).at;                             \
       (item) && (item) != (list).at + (list).count; (item)++)

static inline struct span span_of(const void *data, size_t size) {
  struct span span = {(const uint8_t *)data, size};
  return span;
}

static inline struct span span_of_text(const char *text) {
  return span_of(text, strlen(text));
}

static inline struct span span_of_array(const GByteArray *array) {
  return span_of(array->data, array->len);
}

static inline struct span span_of_bytes(GBytes *bytes) {
  size_t size = 0;
  const void *data = g_bytes_get_data(bytes, &size);
  return span_of(data, size);
}

static inline bool span_equal(struct span a, struct span b) {
  return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline void span_append(GByteArray *array, struct span span) {
  g_byte_array_append(array, span.data, (guint)span.size);
}
