// ld.ltod: becomes a native linker, with our plugin in the place of LLVMgold.
#include "client/ld/choice.h"
#include "client/ld/response_file.h"
#include "proto/base/place.h"

#include <ltod/ltod.h>

#include <sys/resource.h>

static int exec_with_plugin(struct command *command,
                            const struct choice *choice, struct error *err) {
  struct arena *arena = command->arena;
  g_autofree char *plugin = install_path(INSTALL_PLUGIN);
  command->handover.linker = choice->linker;
  const char *handover = handover_send(&command->handover, arena, err);
  if (!handover)
    return -1;
  text_list arguments = {0};
  list_push(arena, arguments, "-plugin");
  list_push(arena, arguments, plugin);
  list_push(arena, arguments, arena_printf(arena, "-plugin-opt=%s", handover));
  text_list native = choice_arguments(command, choice->linker);
  FOR_EACH (argument, native)
    list_push(arena, arguments, *argument);
  return response_file_exec(choice->program, arguments, arena, err);
}

// The GNU linkers hold many of their inputs open at once.
static void raise_descriptor_limit(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
    return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

static int run(char **argv, struct arena *arena, struct error *err) {
  struct settings settings;
  text_list arguments = {0};
  if (settings_load(&settings, arena, err) < 0)
    return -1;
  for (; *argv; argv++)
    if (response_file_expand(*argv, arena, &arguments, err) < 0)
      return -1;
  struct command command;
  command_parse(&command, arguments, arena);
  raise_descriptor_limit();
  struct choice choice;
  if (choice_make(&command, &settings, &choice, err) < 0)
    return -1;
  return exec_with_plugin(&command, &choice, err);
}

int main(int argc, char **argv) {
  g_autoptr(arena_t) arena = arena_new();
  struct error err;
  if (run(argv + (argc > 0), arena, &err) == 0)
    return 0;
  ltod_report_to_stderr(LD_PROGRAM, LTOD_ERROR, err.text);
  return 1;
}
