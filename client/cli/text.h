// Output for people. Names come from users' files, so none is printed raw.
#pragma once

#include "daemon/history/words.h"

#include <stdio.h>

// Prints one line, with any control characters in it made harmless.
void text_line(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
