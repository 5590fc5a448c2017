// Splits linker scripts and version scripts into tokens.
#pragma once

#include "common/base/arena.h"

struct lexer {
  struct arena *arena;
  struct span text;
  size_t at;
  bool was_quoted; // Of the last token.
};

// Returns a word or one of `delimiters`, or NULL at the end.
const char *lexer_next(struct lexer *lexer, const char *delimiters);

// 1 for an opening bracket or brace, -1 for a closing one, and else 0.
int lexer_nesting_change(const char *token);
