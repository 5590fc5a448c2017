#include "client/ld/launch.h"

#include "client/ld/inputs.h"
#include "client/ld/invoke.h"
#include "common/formats/response_file.h"
#include "common/settings/install.h"

#include <stdio.h>
#include <sys/resource.h>

// `plugin` may be NULL.
static int exec_linker(const char *program, const char *plugin,
                       text_list options, text_list arguments,
                       struct arena *arena, struct error *err) {
  text_list all = {0};
  if (plugin) {
    list_push(arena, all, "-plugin");
    list_push(arena, all, plugin);
  }
  FOR_EACH (option, options)
    list_push(arena, all, arena_printf(arena, "-plugin-opt=%s", *option));
  FOR_EACH (argument, arguments)
    list_push(arena, all, *argument);
  return response_file_exec(program, all, arena, err);
}

static int exec_with_own_plugin(struct command *command, const char *program,
                                struct error *err) {
  struct arena *arena = command->arena;
  if (inputs_scan(command, err) < 0)
    return -1;
  g_autofree char *plugin = install_path(INSTALL_PLUGIN);
  text_list arguments = invoke_arguments(command);
  const char *option = plugin_config_send(&command->config, arena, err);
  if (!option)
    return -1;
  return exec_linker(program, plugin, (text_list){&option, 1}, arguments, arena,
                     err);
}

static int exec_with_drivers_plugin(struct command *command,
                                    const char *program, struct error *err) {
  const char *plugin = command->toolchain_plugin;
  if (!plugin || !g_file_test(plugin, G_FILE_TEST_EXISTS))
    return error_set(err,
                     "the toolchain has no LLVMgold.so; with LTOD_LINKER=auto, "
                     "lld's own LTO would do this link");
  return exec_linker(program, plugin, command->config.lto_options,
                     invoke_arguments(command), command->arena, err);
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
static int show_version(struct command *command, const char *program,
                        struct error *err) {
  char **argv = response_file_argv(program, invoke_arguments(command),
                                   command->arena, err);
  g_autoptr(GError) error = NULL;
  int status = 0;
  if (!argv)
    return -1;
  if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL,
                    NULL, NULL, NULL, &status, &error) ||
      !g_spawn_check_wait_status(status, &error))
    return error_set(err, "%s: %s", program, error->message);
  puts(LD_VERSION_LINE);
  return 0;
}

int launch_native_linker(char **argv, enum linker linker, struct arena *arena,
                         struct error *err) {
  text_list arguments = {0};
  for (; *argv; argv++)
    if (response_file_expand(*argv, arena, &arguments, err) < 0)
      return -1;
  struct command command;
  command_parse(&command, arguments, arena);
  command.config.linker = linker;
  if (command.incomplete_option)
    return error_set(err, "%s needs a value", command.incomplete_option);
  const char *name =
      invoke_program_name(linker, command.config.emulation, arena);
  const char *program = invoke_find_program(name, arena);
  if (!program)
    return error_set(err, "%s is not installed", name);
  raise_descriptor_limit();
  if (command.asks_version)
    return show_version(&command, program, err);
  return command.has[ROLE_RESTART_WITH_TOOLCHAIN] ||
                 is_gcc_plugin(command.toolchain_plugin)
             ? exec_with_drivers_plugin(&command, program, err)
             : exec_with_own_plugin(&command, program, err);
}

bool is_gcc_plugin(const char *path) {
  return path && strstr(path, "liblto_plugin");
}
