// The report as one HTML page: page.html, with the report's JSON inside it.
#include "client/cli/report/report.h"

#include <stdlib.h>

static const unsigned char page[] = {
#include "page.inc"
    0};

// The page opens at once for a link of any size, because it has details only of
// this many jobs, and as many rows of each list.
enum { MOST_DETAILED = 100 };

static void keep_first(json_t *array, size_t count) {
  while (json_array_size(array) > count)
    json_array_remove(array, json_array_size(array) - 1);
}

// Sums up the samples of all but the costliest jobs by stage and pass, as
// "rest".
static void shorten_jobs(json_t *json, const struct report *report) {
  const struct shares *modules = &report->analysis.modules;
  uint64_t least_us = modules->all.count > MOST_DETAILED
                          ? modules->all.at[MOST_DETAILED].us
                          : 0;
  json_t *jobs = json_object_get(json, "jobs");
  json_t *rest = json_object();
  for (size_t i = 0; least_us && i < report->link.jobs.count; i++) {
    const struct job_record *job = &report->link.jobs.at[i];
    if (job->cpu_us > least_us)
      continue;
    FOR_EACH (sample, job->samples) {
      g_autofree char *key =
          g_strconcat(sample->stage, "\n", sample->pass, NULL);
      json_int_t us = json_integer_value(json_object_get(rest, key));
      json_object_set_new(rest, key, json_integer(us + (json_int_t)sample->us));
    }
    json_t *whole = json_array_get(jobs, i);
    json_t *outline = json_pack("{sn sn sn sn sn sn}", "module", "rung",
                                "remote", "row", "start_us", "wall_us");
    json_object_update_existing(outline, whole);
    json_array_set_new(jobs, i, outline);
  }
  json_object_set_new(json, "rest", rest);
}

void report_print_page(const struct report *report) {
  g_autoptr(json_t) json = report_json(report);
  shorten_jobs(json, report);
  keep_first(json_object_get(json, "modules"), MOST_DETAILED);
  keep_first(json_object_get(json, "functions"), MOST_DETAILED);
  char *dump = json_dumps(json, JSON_COMPACT | JSON_ENSURE_ASCII);
  // Nothing in a script element can end it, or open a comment, without this.
  g_auto(GStrv) pieces = g_strsplit(dump, "<", -1);
  free(dump);
  g_autofree char *inert = g_strjoinv("\\u003c", pieces);
  g_auto(GStrv) halves = g_strsplit((const char *)page, "@REPORT@", 2);
  printf("%s%s%s", halves[0], inert, halves[1]);
}
