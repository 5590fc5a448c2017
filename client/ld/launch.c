#include "client/ld/launch.h"

#include "client/ld/invoke.h"
#include "common/formats/response_file.h"
#include "client/ld/survey.h"
#include "client/ld/toolchain.h"
#include "common/settings/install.h"

#include <ltod/ltod.h>

#include <stdio.h>
#include <sys/resource.h>

static int exec_with_plugin(struct command *command,
                            const struct choice *choice, struct error *err) {
  struct arena *arena = command->arena;
  g_autofree char *plugin = install_path(INSTALL_PLUGIN);
  text_list arguments = invoke_arguments(command, choice->linker);
  command->handover.linker = choice->linker;
  const char *handover = handover_send(&command->handover, arena, err);
  if (!handover)
    return -1;
  return invoke_linker(choice->program, plugin, (text_list){&handover, 1},
                       arguments, arena, err);
}

// The GNU linkers hold many of their inputs open at once.
static void raise_descriptor_limit(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
    return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Build systems tell linkers apart by the first line, which is the linker's.
static int show_version(struct command *command, const struct choice *choice,
                        struct error *err) {
  char **argv = response_file_argv(choice->program,
                                   invoke_options(command, choice->linker),
                                   command->arena, err);
  g_autoptr(GError) error = NULL;
  int status = 0;
  if (!argv)
    return -1;
  if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL,
                    NULL, NULL, NULL, &status, &error) ||
      !g_spawn_check_wait_status(status, &error))
    return error_set(err, "%s: %s", choice->program, error->message);
  printf(LD_PROGRAM " " LTOD_VERSION ", for bitcode up to LLVM %s\n",
         LTOD_LLVM_VERSION);
  return 0;
}

static int link_or_hand_on(struct command *command,
                           const struct settings *settings, struct error *err) {
  if (command->has[ROLE_RESTART_WITH_TOOLCHAIN] || toolchain_is_gcc(command))
    return toolchain_exec(command, settings, err);
  if (survey_inputs(command, err) < 0)
    return -1;
  if (command->lld_only_option && command->has_bitcode) {
    error_format(err, false, "ltod cannot carry out %s",
                 command->lld_only_option);
    return toolchain_exec_lld(command, settings, err);
  }
  struct choice choice;
  if (choice_make(command, settings, &choice, err) < 0)
    return settings->of[SETTING_LINKER].number
               ? -1
               : toolchain_exec_lld(command, settings, err);
  return command->asks_version ? show_version(command, &choice, err)
                               : exec_with_plugin(command, &choice, err);
}

int launch_native_linker(char **argv, const struct settings *settings,
                         struct arena *arena, struct error *err) {
  text_list arguments = {0};
  for (; *argv; argv++)
    if (response_file_expand(*argv, arena, &arguments, err) < 0)
      return -1;
  struct command command;
  command_parse(&command, arguments, arena);
  if (command.incomplete_option)
    return error_set(err, "%s needs a value", command.incomplete_option);
  raise_descriptor_limit();
  return link_or_hand_on(&command, settings, err);
}
