// The tokens that a shared server knows its clients by: one a line, with blank
// lines and lines that start with '#' left out.
#pragma once

#include "common/base/error.h"

enum { TOKEN_MINIMUM_CHARACTERS = 16 };

// Returns the number of the line of `path` that holds `token`, or 0 if none
// does. Fails if the file has no token, or one that is too short.
int tokens_find(const char *path, const char *token, struct error *err);
