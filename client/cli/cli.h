// What the commands of `ltod` share. main.c has their table.
#pragma once

#include "common/settings/settings.h"

// The exit statuses besides 0.
enum { CLI_FAILED = 1, CLI_MISUSED = 2 };

struct cli;

// Returns the exit status, or a negative number after filling `err`.
typedef int command_fn(struct cli *cli, struct error *err);

struct command {
  const char *name;
  const char *operands; // As the usage line shows them.
  const char *summary;
  command_fn *run;
  bool takes_json;
  unsigned max_operands;
  // Options end at the first operand, which starts another program's command.
  bool wraps_command;
};

struct cli {
  const struct command *command;
  struct arena *arena;
  char **args; // All that follows the command's name.
  // Set by cli_parse:
  struct settings settings;
  gboolean json;
  LIST(char *) operands; // A NULL follows the last.
};

// Every command calls this first. It reads the settings, the command's own
// `options`, which may be NULL, and the operands. It exits after --help, and
// with CLI_MISUSED after saying what is wrong with a command line.
int cli_parse(struct cli *cli, const GOptionEntry *options, struct error *err);

// Says what is wrong with the command line, and exits with CLI_MISUSED.
G_NORETURN void cli_misused(const struct cli *cli, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

command_fn backend_command, doctor_command, start_command, serve_command,
    stop_command, status_command, stats_command, config_command, cache_command,
    explain_command, history_command, report_command, top_command,
    replay_command;
