// The commands that start, stop and look at the daemon.
#include "client/cli/ask.h"
#include "client/cli/json.h"
#include "client/cli/text.h"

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

// A process that has ended may stay a zombie: in a container, for ever. And in
// another container, its number is another process's.
static bool is_alive(uint32_t pid) {
  g_autofree char *path = g_strdup_printf("/proc/%u/status", pid);
  g_autofree char *status = NULL;
  return g_file_get_contents(path, &status, NULL, NULL) &&
         g_str_has_prefix(status, "Name:\tltod-daemon\n") &&
         !strstr(status, "\nState:\tZ");
}

int stop_command(struct cli *cli, struct error *err) {
  enum { POLL_US = 2000 };
  struct status status;
  if (cli_parse(cli, NULL, err) < 0)
    return -1;
  int rc =
      ask_daemon(cli, QUERY_STOP, &status_schema, cli->arena, &status, err);
  // It stays for the linkers that are still reading its objects.
  while (rc == 0 && is_alive(status.pid))
    g_usleep(POLL_US);
  return MIN(rc, 0);
}

static void print_status(const struct status *status) {
  text_line(stdout, "ltod %s is running as process %u, for %s", status->version,
            status->pid, words_time(status->uptime_ms * 1000).text);
  text_line(stdout, "Cache:    %s, up to %s", status->dir,
            words_bytes(status->cache_limit_bytes).text);
  text_line(stdout, "Budget:   %u cores, %s of memory", status->cores,
            words_bytes(status->memory_budget_bytes).text);
  text_line(stdout, "Links:    %u", status->links);
  text_line(stdout, "Jobs:     %u running, %u queued", status->running_jobs,
            status->queued_jobs);
  text_line(stdout, "Workers:  %u", status->workers);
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
    text_line(stdout, "No daemon is running for %s. The next link starts one.",
              status.dir);
  } else {
    print_status(&status);
  }
  return 0;
}
