// Names and amounts as people read them.
#pragma once

#include "common/base/arena.h"

#include <stdio.h>

struct amount {
  char text[32];
};

struct amount display_time(uint64_t us);     // "12 ms", "3.4 s", "2 h 5 min".
struct amount display_bytes(uint64_t bytes); // "12.5 MiB".

// A symbol as the source code names it, less a promoted local's suffix.
const char *display_symbol(struct arena *arena, const char *symbol);

// Returns valid UTF-8 that cannot steer a terminal: control characters and
// stray bytes become \xNN. Free it.
char *display_printable(const char *text);

// Prints one line, with any control characters in it made harmless.
void display_line(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
