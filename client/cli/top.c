// `ltod top`: the links and jobs of this moment.
#include "client/cli/ask.h"
#include "client/cli/json.h"
#include "common/base/display.h"
#include "common/records/overview.h"

#include <unistd.h>

// A frame is drawn with wrapping off, so that long names are cut at the edge.
#define FRAME_START "\033[H\033[J\033[?7l"
#define FRAME_END "\033[?7h"

enum { FARM_ROWS = 20, QUEUE_ROWS = 10 };

static struct amount time_or_dash(uint64_t us) {
  return us ? display_time(us) : (struct amount){"-"};
}

static void print_links(const struct overview *overview) {
  putchar('\n');
  display_line(stdout, "%11s %11s %11s %7s %6s  %s", "TIME", "LEFT", "DONE",
               "RUNNING", "QUEUED", "LINK");
  FOR_EACH (link, overview->links) {
    g_autofree char *done = g_strdup_printf("%u/%u", link->done, link->total);
    display_line(stdout, "%11s %11s %11s %7u %6u  %s",
                 display_time(link->elapsed_us).text,
                 time_or_dash(link->remaining_us).text, done, link->running,
                 link->queued, link->output);
  }
}

static void print_local_jobs(const struct overview *overview) {
  putchar('\n');
  display_line(stdout, "%11s %11s %11s %7s  %s", "TIME", "EXPECTED", "MEMORY",
               "PID", "JOB");
  FOR_EACH (job, overview->jobs) {
    if (job->remote)
      continue;
    display_line(stdout, "%11s %11s %11s %7u  %s, for %s",
                 display_time(job->elapsed_us).text,
                 time_or_dash(job->expected_us).text,
                 display_bytes(job->memory_bytes).text, job->pid, job->module,
                 job->output);
    display_line(stdout, "%11s   %s%s%s", "", job->stage,
                 *job->pass ? ": " : "", job->pass);
    if (*job->function)
      display_line(stdout, "%11s   in %s", display_time(job->function_us).text,
                   job->function);
  }
}

// For a job that has no process here.
static void print_row(const char *time, const struct job_view *job) {
  display_line(stdout, "%11s %11s %11s %7s  %s, for %s", time,
               time_or_dash(job->expected_us).text, "",
               job->remote ? "farm" : "", job->module, job->output);
}

static void print_other_jobs(const struct overview *overview) {
  size_t farm_rows = 0;
  FOR_EACH (job, overview->jobs)
    if (job->remote && farm_rows++ < FARM_ROWS)
      print_row(display_time(job->elapsed_us).text, job);
  if (farm_rows > FARM_ROWS)
    display_line(stdout, "%43s  and %zu more", "farm", farm_rows - FARM_ROWS);
  for (size_t i = 0; i < MIN(overview->queue.count, QUEUE_ROWS); i++)
    print_row("queued", &overview->queue.at[i]);
}

static void print_overview(const struct overview *overview) {
  const struct status *status = &overview->status;
  if (!status->pid) {
    display_line(stdout, "No daemon is running for %s.", status->dir);
    return;
  }
  display_line(stdout, "Links: %u   Busy cores: %u of %u   Queued jobs: %u",
               status->links, status->running_jobs, status->cores,
               status->queued_jobs);
  if (overview->links.count) {
    print_links(overview);
    print_local_jobs(overview);
    print_other_jobs(overview);
  }
}

static int show(const struct cli *cli, bool live, struct error *err) {
  g_autoptr(arena_t) arena = arena_new();
  struct overview overview = {{.dir = cli->settings.of[SETTING_DIR].text}};
  if (ask_daemon(cli, QUERY_ACTIVITY, &overview_schema, arena, &overview, err) <
      0)
    return -1;
  if (cli->json) {
    json_t *json = json_of_record(&overview_schema, &overview);
    json_object_set_new(json, "status", json_of_status(&overview.status));
    json_print(json);
    return 0;
  }
  fputs(live ? FRAME_START : "", stdout);
  print_overview(&overview);
  fputs(live ? FRAME_END : "", stdout);
  return fflush(stdout) == 0 ? 0 : error_errno(err, "cannot write the output");
}

int top_command(struct cli *cli, struct error *err) {
  enum { REFRESH_US = 500000, FRAME_BYTES = 1 << 16 };
  static char frame[FRAME_BYTES];
  gboolean once = false;
  const GOptionEntry options[] = {{"once", 0, 0, G_OPTION_ARG_NONE, &once,
                                   "Print one snapshot, even on a terminal"},
                                  {NULL}};
  if (cli_parse(cli, options, err) < 0)
    return -1;
  if (once || cli->json || !isatty(STDOUT_FILENO) ||
      g_strcmp0(g_getenv("TERM"), "dumb") == 0)
    return show(cli, false, err);
  // With one write for a frame, an interrupt leaves the terminal as it was.
  setvbuf(stdout, frame, _IOFBF, sizeof frame);
  while (show(cli, true, err) == 0)
    g_usleep(REFRESH_US);
  return -1;
}
