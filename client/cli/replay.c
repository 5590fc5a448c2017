// `ltod replay`: has a bundle's job run again, or unpacks its bitcode.
#include "client/cli/cli.h"
#include "common/base/display.h"
#include "common/base/io.h"
#include "common/records/bundle.h"
#include "common/records/record_file.h"
#include "common/settings/install.h"

#include <unistd.h>

static int extract(const struct cli *cli, const struct bundle *bundle,
                   const char *folder, struct error *err) {
  for (size_t i = 0; i < bundle->job.modules.count; i++) {
    const struct job_module *module = &bundle->job.modules.at[i];
    const char *path = arena_printf(cli->arena, "%s/%zu.bc", folder, i);
    FOR_EACH (blob, bundle->blobs)
      if (digest_equal(&blob->id, &module->id)) {
        if (io_write_file(path, blob->data, err) < 0)
          return -1;
        display_line(stdout, "%s  %s", path, module->name);
        break;
      }
  }
  return 0;
}

static int run_job(const struct cli *cli, struct error *err) {
  g_autofree char *program = install_path("lib/ltod/ltod-replay");
  const char *argv[SETTING_COUNT + 3] = {program, cli->operands.at[0]};
  settings_export(&cli->settings, argv + 2);
  execv(program, (char **)argv);
  return error_errno(err, "cannot run %s", program);
}

int replay_command(struct cli *cli, struct error *err) {
  g_autofree char *folder = NULL;
  const GOptionEntry options[] = {
      {"extract", 0, 0, G_OPTION_ARG_FILENAME, (void *)&folder,
       "Write the job's bitcode files into DIR instead", "DIR"},
      {NULL}};
  if (cli_parse(cli, options, err) < 0)
    return -1;
  if (!cli->operands.count)
    cli_misused(cli, "expected the path of a bundle");
  if (!folder)
    return run_job(cli, err);
  struct bundle bundle;
  if (record_file_read(cli->operands.at[0], &bundle_schema, cli->arena, &bundle,
                       err) < 0)
    return -1;
  return extract(cli, &bundle, folder, err);
}
