#include "common/formats/response_file.h"

#include "common/base/io.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
  MOST_NESTING = 64,
  MOST_FILES = 100000,
  MOST_WORD_BYTES = 128 << 10, // Of one argument, in Linux.
};

static size_t read_word(struct span text, size_t at, GString *word) {
  uint8_t quote = 0;
  for (; at < text.size && (quote || !g_ascii_isspace(text.data[at])); at++) {
    uint8_t byte = text.data[at];
    if (byte == '\\' && at + 1 < text.size)
      g_string_append_c(word, (char)text.data[++at]);
    else if (quote ? byte == quote : byte == '"' || byte == '\'')
      quote = quote ? 0 : byte;
    else
      g_string_append_c(word, (char)byte);
  }
  return at;
}

void response_file_split(struct span text, struct arena *arena,
                         text_list *out) {
  g_autoptr(GString) word = g_string_new(NULL);
  for (size_t at = 0; at < text.size; at++) {
    if (g_ascii_isspace(text.data[at]))
      continue;
    at = read_word(text, at, g_string_truncate(word, 0));
    list_push(arena, *out, arena_text(arena, span_of(word->str, word->len)));
  }
}

// Editors and PowerShell start a file with a byte order mark.
static void split_marked(struct span text, struct arena *arena,
                         text_list *out) {
  const char *data = (const char *)text.data;
  g_autofree char *utf8 = NULL;
  if (g_str_has_prefix(data, "\xEF\xBB\xBF"))
    text = span_of(data + 3, text.size - 3);
  else if (g_str_has_prefix(data, "\xFF\xFE") ||
           g_str_has_prefix(data, "\xFE\xFF"))
    utf8 =
        g_convert(data, (gssize)text.size, "UTF-8", "UTF-16", NULL, NULL, NULL);
  response_file_split(utf8 ? span_of_text(utf8) : text, arena, out);
}

struct expansion {
  struct arena *arena;
  text_list *out;
  size_t file_count;
};

static int expand(struct expansion *expansion, const char *argument, int depth,
                  struct error *err) {
  g_autofree char *text = NULL;
  size_t size = 0;
  if (*argument != '@' ||
      !g_file_get_contents(argument + 1, &text, &size, NULL)) {
    list_push(expansion->arena, *expansion->out, argument);
    return 0;
  }
  if (depth == MOST_NESTING || ++expansion->file_count > MOST_FILES)
    return error_set(err,
                     "%s: response files nest more than %d deep, or are more "
                     "than %d",
                     argument + 1, MOST_NESTING, MOST_FILES);
  text_list words = {0};
  split_marked(span_of(text, size), expansion->arena, &words);
  FOR_EACH (word, words)
    if (expand(expansion, *word, depth + 1, err) < 0)
      return -1;
  return 0;
}

int response_file_expand(const char *argument, struct arena *arena,
                         text_list *out, struct error *err) {
  return expand(&(struct expansion){arena, out}, argument, 0, err);
}

const char *inherited_file_new(struct span data, struct arena *arena,
                               struct error *err) {
  auto_fd fd = memfd_create("ltod", 0);
  if (fd < 0 || io_write_all(fd, data) < 0) {
    error_format(err, true, "cannot make a file in memory");
    return NULL;
  }
  return arena_printf(arena, "/proc/self/fd/%d", g_steal_fd(&fd));
}

static const char *write_response_file(text_list arguments, struct arena *arena,
                                       struct error *err) {
  g_autoptr(GString) text = g_string_new(NULL);
  FOR_EACH (argument, arguments) {
    g_string_append_c(text, '"');
    for (const char *at = *argument; *at; at++) {
      if (*at == '"' || *at == '\\')
        g_string_append_c(text, '\\');
      g_string_append_c(text, *at);
    }
    g_string_append(text, "\"\n");
  }
  return inherited_file_new(span_of(text->str, text->len), arena, err);
}

static bool kernel_takes(text_list arguments) {
  size_t size = 0;
  FOR_EACH (argument, arguments) {
    if (strlen(*argument) >= MOST_WORD_BYTES)
      return false;
    size += strlen(*argument) + 1 + sizeof *argument;
  }
  // The other half is for the environment.
  return size <= (size_t)sysconf(_SC_ARG_MAX) / 2;
}

char **response_file_argv(const char *program, text_list arguments,
                          struct arena *arena, struct error *err) {
  const char **argv = arena_alloc(arena, arguments.count + 2, sizeof *argv);
  argv[0] = program;
  if (kernel_takes(arguments)) {
    for (size_t i = 0; i < arguments.count; i++)
      argv[i + 1] = arguments.at[i];
    return (char **)argv;
  }
  const char *path = write_response_file(arguments, arena, err);
  if (!path)
    return NULL;
  argv[1] = arena_printf(arena, "@%s", path);
  return (char **)argv;
}

int response_file_exec(const char *program, text_list arguments,
                       struct arena *arena, struct error *err) {
  char **argv = response_file_argv(program, arguments, arena, err);
  if (!argv)
    return -1;
  execv(program, argv);
  return error_errno(err, "cannot run %s", program);
}
