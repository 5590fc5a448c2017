// The commands that start, stop and look at the daemon.
#include "client/cli/ask.h"
#include "client/cli/json.h"
#include "client/lib/connection.h"
#include "common/base/display.h"
#include "common/base/proc.h"
#include "common/settings/install.h"

#include <unistd.h>

int serve_command(struct cli *cli, struct error *err) {
  if (cli_parse(cli, NULL, err) < 0)
    return -1;
  // The daemon reads the same flags.
  g_autofree char *path = install_path(INSTALL_DAEMON);
  cli->args[-1] = path;
  execv(path, cli->args - 1);
  return error_errno(err, "cannot run %s", path);
}

int start_command(struct cli *cli, struct error *err) {
  if (cli_parse(cli, NULL, err) < 0)
    return -1;
  // The config file's timeout is for the daemons that links start.
  const char *origin = cli->settings.of[SETTING_IDLE_TIMEOUT].origin;
  if (!origin || !g_str_has_prefix(origin, "--"))
    settings_set(&cli->settings, "idle_timeout", "0", "ltod start", err);
  struct connection connection;
  connection_init(&connection, &cli->settings);
  connection.wants_lasting = true;
  int rc = connection_establish(&connection, err);
  connection_close(&connection);
  return rc;
}

// A process that has ended may stay a zombie: in a container, for ever. And in
// another container, its number is another process's.
static bool is_alive(pid_t pid) {
  g_autofree char *name = proc_read(pid, "comm");
  return g_strcmp0(name, "ltod-daemon\n") == 0 && proc_state(pid) != 'Z';
}

int stop_command(struct cli *cli, struct error *err) {
  enum { POLL_US = 2000 };
  struct status status;
  if (cli_parse(cli, NULL, err) < 0)
    return -1;
  int rc =
      ask_daemon(cli, QUERY_STOP, &status_schema, cli->arena, &status, err);
  // It stays for the linkers that are still reading its objects.
  while (rc == 0 && is_alive((pid_t)status.pid))
    g_usleep(POLL_US);
  return MIN(rc, 0);
}

static void print_status(const struct status *status) {
  display_line(stdout, "ltod %s is running as process %u, for %s",
               status->version, status->pid,
               display_time(status->uptime_ms * 1000).text);
  display_line(stdout, "Cache:    %s, up to %s", status->dir,
               display_bytes(status->cache_limit_bytes).text);
  display_line(stdout, "Budget:   %u cores, %s of memory", status->cores,
               display_bytes(status->memory_budget_bytes).text);
  display_line(stdout, "Links:    %u", status->links);
  display_line(stdout, "Jobs:     %u running, %u queued", status->running_jobs,
               status->queued_jobs);
  display_line(stdout, "Workers:  %u", status->workers);
}

int status_command(struct cli *cli, struct error *err) {
  if (cli_parse(cli, NULL, err) < 0)
    return -1;
  struct status status = {.dir = cli->settings.of[SETTING_DIR].text};
  int rc =
      ask_daemon(cli, QUERY_STATUS, &status_schema, cli->arena, &status, err);
  if (rc < 0)
    return -1;
  if (cli->json) {
    json_print(json_of_status(&status));
  } else if (rc == ASK_ABSENT) {
    display_line(stdout,
                 "No daemon is running for %s. The next link starts one.",
                 status.dir);
  } else {
    print_status(&status);
  }
  return 0;
}
