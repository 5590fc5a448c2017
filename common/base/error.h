// Error text. A function that can fail returns 0 or a negative number, and the
// one that fails says what it was doing, to what, and why.
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

struct error {
  char text[4608]; // Room for the longest path and a cause.
};

void error_format(struct error *err, bool with_errno, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

// Both fill `err` and yield -1. error_errno appends the text of `errno`.
#define error_set(err, ...) (error_format(err, false, __VA_ARGS__), -1)
#define error_errno(err, ...) (error_format(err, true, __VA_ARGS__), -1)

G_END_DECLS
