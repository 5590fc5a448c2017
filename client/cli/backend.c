// `ltod backend`: a launcher for compiles that have -fthinlto-index=.
#include "client/backend/batch.h"
#include "client/cli/cli.h"
#include "common/formats/response_file.h"

#include <unistd.h>

static bool names_index(text_list command, struct arena *arena) {
  struct error ignored; // The compiler will say it.
  text_list words = {0};
  FOR_EACH (word, command)
    response_file_expand(*word, arena, &words, &ignored);
  FOR_EACH (word, words)
    if (g_str_has_prefix(*word, "-fthinlto-index="))
      return true;
  return false;
}

int backend_command(struct cli *cli, struct error *err) {
  if (cli_parse(cli, NULL, err) < 0)
    return -1;
  if (!cli->operands.count)
    cli_misused(cli, "it needs a compiler's command");
  struct batch_job job = {
      {(const char **)cli->operands.at, cli->operands.count}};
  struct batch batch = {"ltod", .settings = &cli->settings, .jobs = {&job, 1}};
  enum ltod_status status = names_index(job.command, cli->arena)
                                ? batch_run(&batch)
                                : LTOD_UNSUPPORTED;
  if (status != LTOD_UNSUPPORTED)
    return status == LTOD_OK ? 0 : CLI_FAILED;
  execvp(cli->operands.at[0], cli->operands.at);
  return error_errno(err, "cannot run %s", cli->operands.at[0]);
}
