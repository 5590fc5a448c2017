#include "client/cli/report/report.h"

#include "client/cli/links.h"

static SCHEMA(share, FIELD(share, name), FIELD(share, module),
              FIELD(share, us));

int report_load(const struct cli *cli, const char *name, struct report *report,
                struct error *err) {
  if (links_find(cli, name, &report->link, err) < 0)
    return -1;
  report->analysis = analysis_of(&report->link, cli->arena);
  return 0;
}

static json_t *json_of_shares(const struct shares *shares) {
  json_t *array = json_array();
  FOR_EACH (share, shares->all)
    json_array_append_new(array, json_of_record(&share_schema, share));
  return array;
}

json_t *report_json(const struct report *report) {
  const struct link_record *link = &report->link;
  const struct analysis *analysis = &report->analysis;
  json_t *json = json_of_record(&link_record_schema, link);
  FOR_EACH (bar, analysis->bars) {
    json_t *job = bar->job == &link->plan
                      ? json_object_get(json, "plan")
                      : json_array_get(json_object_get(json, "jobs"),
                                       (size_t)(bar->job - link->jobs.at));
    json_object_set_new(job, "row", json_integer(bar->row));
  }
  json_object_update_new(
      json,
      json_pack("{so so so so so sI sI}", "modules",
                json_of_shares(&analysis->modules), "functions",
                json_of_shares(&analysis->functions), "passes",
                json_of_shares(&analysis->passes), "stages",
                json_of_shares(&analysis->stages), "critical_path",
                json_of_shares(&analysis->critical_path), "core_use_percent",
                (json_int_t)analysis->core_use_percent, "peak_memory_bytes",
                (json_int_t)analysis->peak_memory_bytes));
  return json;
}

struct flags {
  gboolean trace;
  gboolean html;
  gboolean compare;
  char *output;
  int rows;
  double threshold_percent;
  int noise_ms;
};

// No option's value can be this by accident.
#define NO_THRESHOLD (-G_MAXDOUBLE)

static void check_flags(const struct cli *cli, const struct flags *flags) {
  if (cli->json + flags->trace + flags->html > 1)
    cli_misused(cli, "choose one of --json, --trace and --html");
  if (flags->compare && (flags->trace || flags->html))
    cli_misused(cli, "a comparison is text or JSON");
  if (flags->compare && cli->operands.count != 2)
    cli_misused(cli, "--compare needs two links, the earlier first");
  if (!flags->compare && cli->operands.count > 1)
    cli_misused(cli, "two links need --compare");
  if (flags->threshold_percent != NO_THRESHOLD &&
      !(flags->compare && flags->threshold_percent >= 0))
    cli_misused(cli, "--threshold needs --compare, and 0 or more percent");
  if (flags->rows < 1 || flags->noise_ms < 0)
    cli_misused(cli, "--top must be at least 1, and --noise at least 0");
}

static int redirect(const char *path, struct error *err) {
  return path && !freopen(path, "w", stdout)
             ? error_errno(err, "cannot write %s", path)
             : 0;
}

static int run(const struct cli *cli, const struct flags *flags,
               struct error *err) {
  struct report report;
  check_flags(cli, flags);
  if (flags->compare && redirect(flags->output, err) < 0)
    return -1;
  if (flags->compare)
    return report_compare(cli,
                          &(struct comparison){flags->threshold_percent,
                                               flags->noise_ms * UINT64_C(1000),
                                               (size_t)flags->rows},
                          err);
  if (report_load(cli, cli->operands.at[0], &report, err) < 0 ||
      redirect(flags->output, err) < 0)
    return -1;
  if (cli->json)
    json_print(report_json(&report));
  else if (flags->trace)
    report_print_trace(&report);
  else if (flags->html)
    report_print_page(&report);
  else
    report_print(&report, (size_t)flags->rows);
  return 0;
}

int report_command(struct cli *cli, struct error *err) {
  struct flags flags = {
      .rows = 10, .threshold_percent = NO_THRESHOLD, .noise_ms = 50};
  const GOptionEntry options[] = {
      {"html", 0, 0, G_OPTION_ARG_NONE, &flags.html,
       "Print a page with a timeline and a flame graph"},
      {"trace", 0, 0, G_OPTION_ARG_NONE, &flags.trace, "Print a Chrome trace"},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&flags.output,
       "Print to FILE", "FILE"},
      {"top", 0, 0, G_OPTION_ARG_INT, &flags.rows,
       "Show this many rows of each list in the text (10)", "N"},
      {"compare", 0, 0, G_OPTION_ARG_NONE, &flags.compare,
       "Show what is slower in the second of two links or saved JSON reports"},
      {"threshold", 0, 0, G_OPTION_ARG_DOUBLE, &flags.threshold_percent,
       "Exit with status 3 if anything is more than this much slower",
       "PERCENT"},
      {"noise", 0, 0, G_OPTION_ARG_INT, &flags.noise_ms,
       "Ignore differences of up to this many milliseconds (50)", "MS"},
      {NULL}};
  int rc = cli_parse(cli, options, err) < 0 ? -1 : run(cli, &flags, err);
  g_free(flags.output);
  return rc;
}
