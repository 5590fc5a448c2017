#include "daemon/gateway/tokens.h"

#include "common/base/arena.h"
#include "common/base/digest.h"
#include "common/base/io.h"

// Comparing digests takes a time that says nothing about the token.
static bool same_token(const char *a, const char *b) {
  struct digest of_a = digest_of(span_of_text(a));
  struct digest of_b = digest_of(span_of_text(b));
  return digest_equal(&of_a, &of_b);
}

int tokens_find(const char *path, const char *token, struct error *err) {
  g_autoptr(GBytes) bytes = io_read_file(path, err);
  if (!bytes)
    return -1;
  g_autoptr(arena_t) arena = arena_new();
  const char *text = arena_text(arena, span_of_bytes(bytes));
  // Behind a byte order mark, a comment would be taken for a token.
  if (g_str_has_prefix(text, "\uFEFF"))
    text = g_utf8_next_char(text);
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  int found = 0;
  bool any = false;
  for (int i = 0; lines[i]; i++) {
    const char *line = g_strstrip(lines[i]);
    if (!*line || *line == '#')
      continue;
    if (strlen(line) < TOKEN_MINIMUM_CHARACTERS)
      return error_set(err,
                       "%s: line %d: a token needs at least %d characters; "
                       "`openssl rand -hex 32` makes one",
                       path, i + 1, TOKEN_MINIMUM_CHARACTERS);
    any = true;
    if (!found && same_token(line, token))
      found = i + 1;
  }
  return any ? found : error_set(err, "%s has no tokens", path);
}
