#include "client/cli/cli.h"

#include "common/base/display.h"

#include <stdlib.h>

void cli_misused(const struct cli *cli, const char *format, ...) {
  va_list args;
  va_start(args, format);
  g_autofree char *reason = g_strdup_vprintf(format, args);
  va_end(args);
  display_line(stderr, "ltod %s: %s", cli->command->name, reason);
  display_line(stderr, "Try 'ltod %s --help'.", cli->command->name);
  exit(CLI_MISUSED);
}

static GOptionContext *new_context(struct cli *cli,
                                   const GOptionEntry *options) {
  const struct command *command = cli->command;
  const GOptionEntry json[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, &cli->json, "Print JSON"}, {NULL}};
  g_set_prgname(arena_printf(cli->arena, "ltod %s", command->name));
  GOptionContext *context = g_option_context_new(command->operands);
  g_option_context_set_summary(context, command->summary);
  g_option_context_set_strict_posix(context, command->wraps_command);
  if (options)
    g_option_context_add_main_entries(context, options, NULL);
  if (command->takes_json)
    g_option_context_add_main_entries(context, json, NULL);
  g_option_context_add_group(context, settings_option_group(&cli->settings));
  return context;
}

int cli_parse(struct cli *cli, const GOptionEntry *options, struct error *err) {
  // Help must be available even if the config file is faulty.
  int rc = settings_load(&cli->settings, cli->arena, err);
  g_autoptr(GOptionContext) context = new_context(cli, options);
  g_autoptr(GError) error = NULL;
  // The first word stands for the program's name.
  int count = (int)g_strv_length(cli->args) + 1;
  char **words = arena_alloc(cli->arena, (size_t)count + 1, sizeof *words);
  memcpy((void *)words, (void *)(cli->args - 1), (size_t)count * sizeof *words);
  if (!g_option_context_parse(context, &count, &words, &error))
    cli_misused(cli, "%s", error->message);
  words[count] = NULL;
  cli->operands.at = words + (g_strcmp0(words[1], "--") == 0 ? 2 : 1);
  cli->operands.count = g_strv_length(cli->operands.at);
  unsigned most = cli->command->max_operands;
  if (!cli->command->wraps_command && cli->operands.count > most)
    cli_misused(cli, "unexpected argument '%s'", cli->operands.at[most]);
  return rc;
}
