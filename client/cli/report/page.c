// The report as one HTML page: page.html, with the report's JSON inside it.
#include "client/cli/report/report.h"

#include <stdlib.h>

static const unsigned char page[] = {
#include "page.inc"
    0};

void report_print_page(const struct report *report) {
  g_autoptr(json_t) json = report_json(report);
  char *dump = json_dumps(json, JSON_COMPACT | JSON_ENSURE_ASCII);
  // Nothing in a script element can end it, or open a comment, without this.
  g_auto(GStrv) pieces = g_strsplit(dump, "<", -1);
  free(dump);
  g_autofree char *inert = g_strjoinv("\\u003c", pieces);
  g_auto(GStrv) halves = g_strsplit((const char *)page, "@REPORT@", 2);
  printf("%s%s%s", halves[0], inert, halves[1]);
}
