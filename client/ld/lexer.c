#include "client/ld/lexer.h"

static bool looks_at(const struct lexer *lexer, const char *text) {
  size_t size = strlen(text);
  return size <= lexer->text.size - lexer->at &&
         memcmp(lexer->text.data + lexer->at, text, size) == 0;
}

static void skip_past(struct lexer *lexer, const char *end) {
  while (lexer->at < lexer->text.size && !looks_at(lexer, end))
    lexer->at++;
  lexer->at = MIN(lexer->at + strlen(end), lexer->text.size);
}

// A pattern of files, such as "dir/*.o", starts no comment.
static bool follows_name(const struct lexer *lexer) {
  char last = lexer->at ? (char)lexer->text.data[lexer->at - 1] : ' ';
  return g_ascii_isalnum(last) || strchr("_.-*", last);
}

static void skip_blanks(struct lexer *lexer) {
  while (lexer->at < lexer->text.size) {
    if (looks_at(lexer, "/*") && !follows_name(lexer))
      skip_past(lexer, "*/");
    else if (looks_at(lexer, "#"))
      skip_past(lexer, "\n");
    else if (g_ascii_isspace(lexer->text.data[lexer->at]))
      lexer->at++;
    else
      return;
  }
}

const char *lexer_next(struct lexer *lexer, const char *delimiters) {
  skip_blanks(lexer);
  const uint8_t *text = lexer->text.data;
  size_t start = lexer->at;
  if (start == lexer->text.size)
    return NULL;
  size_t end = ++lexer->at;
  lexer->was_quoted = text[start] == '"';
  if (lexer->was_quoted) {
    skip_past(lexer, "\"");
    start++;
    end = MAX(lexer->at - 1, start);
  } else if (!strchr(delimiters, text[start])) {
    while (end < lexer->text.size && !g_ascii_isspace(text[end]) &&
           !strchr(delimiters, text[end]))
      end++;
    lexer->at = end;
  }
  return arena_text(lexer->arena, span_of(text + start, end - start));
}

int lexer_nesting_change(const char *token) {
  return (*token == '(' || *token == '{') - (*token == ')' || *token == '}');
}
