// `ltod explain`: why each module of a link was rebuilt.
#include "client/cli/counts.h"
#include "client/cli/json.h"
#include "client/cli/links.h"
#include "common/base/display.h"

static void print_changes(const struct link_record *link) {
  enum { SHOWN = 10 };
  g_autoptr(GString) names = g_string_new(NULL);
  for (size_t i = 0; i < MIN(link->changed_inputs.count, SHOWN); i++)
    g_string_append_printf(names, "%s%s", i ? ", " : "",
                           link->changed_inputs.at[i]);
  if (names->len)
    display_line(stdout, "New or changed since link %ju: %s%s", link->baseline,
                 names->str,
                 link->changed_inputs.count > SHOWN ? " and more" : "");
}

static void print_job(const struct job_record *job) {
  FOR_EACH (reason, job->reasons)
    display_line(stdout, "  %s: %s", job->module, reason->text);
  if (job->functions_reused || job->code_reused)
    display_line(stdout,
                 "    reused %u of %u optimizer runs, and the code of %u of %u "
                 "functions",
                 job->functions_reused,
                 job->functions_reused + job->functions_optimized,
                 job->code_reused, job->code_reused + job->code_compiled);
  if (*job->code_obstacle)
    display_line(stdout, "    no function's code can be reused: %s",
                 job->code_obstacle);
}

static void print_jobs(const struct link_record *link, const char *rung,
                       const char *heading) {
  size_t count = 0;
  FOR_EACH (job, link->jobs)
    count += g_str_equal(job->rung, rung);
  if (!count)
    return;
  putchar('\n');
  display_line(stdout, "%s (%zu of %u):", heading, count, link->objects);
  FOR_EACH (job, link->jobs)
    if (g_str_equal(job->rung, rung))
      print_job(job);
}

int explain_command(struct cli *cli, struct error *err) {
  struct link_record link;
  if (cli_parse(cli, NULL, err) < 0 ||
      links_find(cli, cli->operands.at[0], &link, err) < 0)
    return -1;
  if (cli->json) {
    link.plan.samples.count = 0;
    FOR_EACH (job, link.jobs)
      job->samples.count = 0;
    json_print(json_of_record(&link_record_schema, &link));
    return 0;
  }
  links_print_heading(&link);
  if (*link.fallback || !link.inputs)
    return 0;
  print_changes(&link);
  if (link.counters.link_hits) {
    display_line(stdout,
                 "Nothing was rebuilt: the whole link was in the cache.");
    return 0;
  }
  print_jobs(&link, "none", "Rebuilt");
  print_jobs(&link, "module",
             "Reused, as the change does not alter their code");
  putchar('\n');
  counts_print(&link.counters);
  return 0;
}
