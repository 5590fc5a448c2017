// Names and amounts as people read them.
#pragma once

#include "daemon/job/activity.h"

struct amount {
  char text[32];
};

struct amount words_time(uint64_t us);     // "12 ms", "3.4 s", "2 h 5 min".
struct amount words_bytes(uint64_t bytes); // "12.5 MiB".

// A symbol as the source code names it, less a promoted local's suffix.
const char *words_symbol(struct arena *arena, const char *symbol);

// Returns valid UTF-8 that cannot steer a terminal: control characters and
// stray bytes become \xNN. Free it.
char *words_printable(const char *text);

// "optimization, pass GVNPass, function `main`", as far as that is known.
const char *words_place(struct arena *arena, const struct sample *place);
