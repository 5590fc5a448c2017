#include "client/backend/driver.h"

#include "common/formats/response_file.h"

#define VERSION_MARK "clang version "

char **driver_argv(text_list command, struct arena *arena) {
  const char **argv = arena_alloc(arena, command.count + 1, sizeof *argv);
  for (size_t i = 0; i < command.count; i++)
    argv[i] = command.at[i];
  return (char **)argv;
}

unsigned driver_version(const char *text) {
  const char *mark = strstr(text, VERSION_MARK);
  return mark ? g_ascii_strtoull(mark + strlen(VERSION_MARK), NULL, 10) : 0;
}

unsigned driver_own_version(void) {
  return driver_version(VERSION_MARK LTOD_LLVM_VERSION);
}

int driver_parse(const char *text, struct arena *arena,
                 struct driver_answer *answer, struct error *err) {
  *answer = (struct driver_answer){0};
  if (driver_version(text) != driver_own_version())
    return error_set(err, "the compiler is not clang %u", driver_own_version());
  // Commands come last. A quoted argument may span lines.
  const char *commands = strstr(text, "\n \"");
  text_list words = {0};
  if (commands)
    response_file_split(span_of_text(commands), arena, &words);
  if (words.count < 3 || strcmp(words.at[1], "-cc1") != 0 ||
      strstr(commands + 1, "\"\n \""))
    return error_set(err, "the command is not a single compilation");
  answer->arguments = (text_list){words.at + 2, words.count - 2};

  g_auto(GStrv) lines =
      g_strsplit(arena_text(arena, span_of(text, commands - text)), "\n", -1);
  for (char **line = lines; *line; line++)
    if (strstr(*line, "warning: "))
      list_push(arena, answer->warnings,
                arena_text(arena, span_of_text(*line)));
  return 0;
}

int driver_ask(text_list command, struct arena *arena,
               struct driver_answer *answer, struct error *err) {
  text_list asking = {0};
  FOR_EACH (word, command)
    list_push(arena, asking, *word);
  list_push(arena, asking, "-###");
  g_autofree char *text = NULL;
  g_autoptr(GError) failure = NULL;
  int status = 0;
  if (!g_spawn_sync(NULL, driver_argv(asking, arena), NULL,
                    G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                        G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                    NULL, NULL, NULL, &text, &status, &failure))
    return error_set(err, "%s", failure->message);
  const char *complaint = strstr(text, "error: ");
  if (status == 0)
    return driver_parse(text, arena, answer, err);
  complaint = complaint ? complaint + strlen("error: ") : "it fails with -###";
  return error_set(err, "%s refuses the command (%.*s)", command.at[0],
                   (int)strcspn(complaint, "\n"), complaint);
}
