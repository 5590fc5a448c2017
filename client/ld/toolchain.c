#include "client/ld/toolchain.h"

#include "client/ld/invoke.h"
#include "common/formats/response_file.h"

#include <ltod/ltod.h>

bool toolchain_is_gcc(const struct command *command) {
  return command->toolchain_plugin &&
         strstr(command->toolchain_plugin, "liblto_plugin");
}

// Only the lld beside the driver's plugin is sure to read the same bitcode.
static const char *find_own_lld(const struct command *command) {
  if (!command->toolchain_plugin)
    return NULL;
  g_autofree char *lib = g_path_get_dirname(command->toolchain_plugin);
  const char *path = arena_printf(command->arena, "%s/../bin/ld.lld", lib);
  return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? path : NULL;
}

static const char *find_lld(const struct command *command) {
  const char *own = find_own_lld(command);
  return own ? own : choice_find_program("ld.lld", command->arena);
}

static text_list lld_arguments(const struct command *command) {
  text_list arguments = {0};
  FOR_EACH (item, command->items)
    if (item->role < ROLE_RESTART_WITHOUT_MOLD)
      item_append_words(item, command->arena, &arguments);
  return arguments;
}

static int exec_with_own_plugin(struct command *command,
                                const struct settings *settings,
                                struct error *err) {
  if (!settings->of[SETTING_LINKER].number && !toolchain_is_gcc(command))
    command_rule_out(command, LINKER_MOLD, "it is less exact with LLVMgold");
  struct choice choice;
  if (choice_make(command, settings, &choice, err) < 0)
    return -1;
  return invoke_linker(
      choice.program, command->toolchain_plugin, command->handover.lto_options,
      invoke_arguments(command, choice.linker), command->arena, err);
}

int toolchain_exec(struct command *command, const struct settings *settings,
                   struct error *err) {
  bool has_plugin = command->toolchain_plugin &&
                    g_file_test(command->toolchain_plugin, G_FILE_TEST_EXISTS);
  // LLVMgold gets some links wrong, so lld comes first where there is a choice.
  bool prefers_lld =
      command->lld_only_option ||
      (!settings->of[SETTING_LINKER].number && find_own_lld(command));
  if (toolchain_is_gcc(command) || (has_plugin && !prefers_lld))
    return exec_with_own_plugin(command, settings, err);
  const char *lld = find_lld(command);
  if (!lld)
    return error_set(err, "the toolchain has neither ld.lld nor LLVMgold.so");
  return response_file_exec(lld, lld_arguments(command), command->arena, err);
}

int toolchain_exec_lld(struct command *command, const struct settings *settings,
                       struct error *err) {
  struct arena *arena = command->arena;
  const char *reason = arena_text(arena, span_of_text(err->text));
  const char *lld = find_lld(command);
  if (!settings->of[SETTING_FALLBACK].number)
    return error_set(err, "%s, and fallback is off", reason);
  if (!lld)
    return error_set(err, "%s, and ld.lld is not installed", reason);
  const char *complaint =
      choice_probe(lld, lld_arguments(command), arena).complaint;
  if (complaint)
    return error_set(err, "%s; nor can lld (%s)", reason, complaint);
  ltod_report_to_stderr(
      LD_PROGRAM, LTOD_NOTICE,
      arena_printf(arena, "%s; using the toolchain's own LTO", reason));
  return response_file_exec(lld, lld_arguments(command), arena, err);
}
