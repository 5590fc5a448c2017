#include "client/ld/versions.h"

#include <fnmatch.h>

// Patterns of C++ names hold colons and brackets.
#define DELIMITERS "{};"
#define WILDCARDS "*?["

// Returns what follows a `global:` or `local:` at the start of `token`.
static const char *read_label(const char *token, struct version_pattern *next) {
  size_t size = strcspn(token, ":");
  bool is_local = span_equal(span_of(token, size), span_of_text("local"));
  if (is_local || span_equal(span_of(token, size), span_of_text("global"))) {
    next->is_local = is_local;
    next->group++;
    token += size;
  }
  return token + (*token == ':');
}

void versions_read(struct command *command, struct lexer *lexer) {
  // Each pattern takes over the place of the one before.
  struct version_pattern next = {0};
  if (command->version_patterns.count)
    next = command->version_patterns.at[command->version_patterns.count - 1];
  int depth = 0;
  for (const char *token = NULL; (token = lexer_next(lexer, DELIMITERS));) {
    if (!lexer->was_quoted && strchr(DELIMITERS, *token)) {
      if ((depth += lexer_nesting_change(token)) < 0)
        return;
      if (!depth)
        continue;
      if (depth == 1 && *token == '{')
        next = (struct version_pattern){NULL, next.node + 1, next.group + 1};
      next.is_demangled &= depth > 1;
      continue;
    }
    next.text =
        depth == 1 && !lexer->was_quoted ? read_label(token, &next) : token;
    next.is_glob = !lexer->was_quoted && strpbrk(next.text, WILDCARDS);
    if (strcmp(next.text, "extern") == 0)
      next.is_demangled = g_strcmp0(lexer_next(lexer, DELIMITERS), "C++") == 0;
    else if (depth && *next.text)
      list_push(command->arena, command->version_patterns, next);
  }
}

// Whether both may match a text that starts in one way.
static bool start_alike(const char *a, const char *b) {
  return strncmp(a, b, MIN(strcspn(a, WILDCARDS), strcspn(b, WILDCARDS))) == 0;
}

static bool may_overlap(const struct version_pattern *glob,
                        const struct version_pattern *other) {
  if (glob->is_demangled != other->is_demangled &&
      start_alike((glob->is_demangled ? other : glob)->text, "_Z"))
    return true;
  return other->is_glob ? start_alike(glob->text, other->text)
                        : fnmatch(glob->text, other->text, 0) == 0;
}

// lld takes a name before a glob. Of two globs, it takes that of the later
// version, or else the global one.
static bool overrides(const struct version_pattern *later,
                      const struct version_pattern *glob) {
  bool same_node = later->node == glob->node;
  if (later->is_local == glob->is_local && (same_node || later->is_local))
    return false;
  return (!later->is_glob || !same_node || !later->is_local) &&
         may_overlap(glob, later);
}

// Old versions of mold take the first pattern that matches, except for "*".
static const char *find_override(const struct command *command) {
  LIST(struct version_pattern) globs = {0};
  FOR_EACH (pattern, command->version_patterns) {
    if (pattern->is_glob && strcmp(pattern->text, "*") == 0)
      continue;
    for (size_t i = 0; i < globs.count && globs.at[i].group != pattern->group;
         i++)
      if (overrides(pattern, &globs.at[i]))
        return arena_printf(command->arena,
                            "it lets %s win over %s in the version script",
                            globs.at[i].text, pattern->text);
    if (pattern->is_glob)
      list_push(command->arena, globs, *pattern);
  }
  return NULL;
}

void versions_review(struct command *command) {
  if (!command->old_mold_obstacle)
    command->old_mold_obstacle = find_override(command);
  // The linker looks for these names after LTO, which would have removed them.
  FOR_EACH (pattern, command->version_patterns)
    if (command->has[ROLE_NO_UNDEFINED_VERSION] && !pattern->is_glob)
      list_push(command->arena, command->handover.kept, pattern->text);
}
