#include "client/lld/restart.h"

#include "client/ld/launch.h"
#include "client/ld/plugin_config.h"
#include "common/formats/response_file.h"

#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

void exit_with_error(const char *text) {
  ltod_report_to_stderr(LD_PROGRAM, LTOD_ERROR, text);
  _exit(1);
}

static void become(const char *program, text_list words, struct arena *arena) {
  struct error err;
  response_file_exec(program, (text_list){words.at, words.count}, arena, &err);
  exit_with_error(err.text);
}

void restart_with_option(const struct command_line *command, const char *option,
                         struct arena *arena) {
  text_list words = {0};
  list_push(arena, words, option);
  FOR_EACH (word, command->given)
    list_push(arena, words, *word);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  become((const char *)getauxval(AT_EXECFN), words, arena);
}

static const char *find_toolchain_lld(const struct command_line *command,
                                      struct arena *arena) {
  if (command->driver_plugin) {
    g_autofree char *lib = g_path_get_dirname(command->driver_plugin);
    const char *path = arena_printf(arena, "%s/../bin/ld.lld", lib);
    if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
      return path;
  }
  g_autofree char *found = g_find_program_in_path("ld.lld");
  return found ? arena_printf(arena, "%s", found) : NULL;
}

void restart_in_toolchain_lld(const struct command_line *command,
                              struct arena *arena) {
  // ld.ltod may itself be installed under that name.
  static const char guard[] = "LTOD_IN_TOOLCHAIN_LLD";
  const char *lld = find_toolchain_lld(command, arena);
  if (!lld || g_getenv(guard))
    return;
  g_setenv(guard, "1", true);
  text_list words = {0};
  FOR_EACH (word, command->words)
    if (!g_str_has_suffix(*word, "=" LLD_NO_CACHE))
      list_push(arena, words, *word);
  become(lld, words, arena);
}

static bool takes_options(const char *linker, text_list words,
                          struct arena *arena) {
  text_list arguments = {0};
  FOR_EACH (word, words)
    list_push(arena, arguments, *word);
  list_push(arena, arguments, "--version");
  struct error ignored;
  char **argv = response_file_argv(arena_printf(arena, "ld.%s", linker),
                                   arguments, arena, &ignored);
  int status = 0;
  return argv &&
         g_spawn_sync(NULL, argv, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                          G_SPAWN_STDOUT_TO_DEV_NULL |
                          G_SPAWN_STDERR_TO_DEV_NULL,
                      NULL, NULL, NULL, NULL, &status, NULL) &&
         status == 0;
}

void restart_in_linker_that_knows(const struct command_line *command,
                                  struct arena *arena) {
  static const char *const linkers[] = {"mold", "gold", "bfd"};
  for (size_t i = 0; i < G_N_ELEMENTS(linkers); i++) {
    if (!takes_options(linkers[i], command->given, arena))
      continue;
    ltod_report_to_stderr(
        LD_PROGRAM, LTOD_NOTICE,
        arena_printf(arena,
                     "lld has no option %s, so ld.%s does this link; remove "
                     "the option, or set LTOD_LINKER=%s",
                     command->unknown, linkers[i], linkers[i]));
    g_setenv("LTOD_LINKER", linkers[i],
             true); // In case the plugin starts again.
    char **argv =
        (char **)arena_alloc(arena, command->given.count + 1, sizeof *argv);
    memcpy((void *)argv, (void *)command->given.at,
           command->given.count * sizeof *argv);
    restart_in_native_linker(argv, i, arena);
  }
}

void restart_in_native_linker(char **argv, enum linker linker,
                              struct arena *arena) {
  struct error err;
  if (launch_native_linker(argv, linker, arena, &err) < 0)
    exit_with_error(err.text);
  fflush(stdout);
  _exit(0);
}
