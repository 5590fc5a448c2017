// The forms of `ltod report`.
#pragma once

#include "client/cli/cli.h"
#include "client/cli/json.h"
#include "client/cli/report/analysis.h"

struct report {
  struct link_record link;
  struct analysis analysis;
};

// `name` is as for links_find.
int report_load(const struct cli *cli, const char *name, struct report *report,
                struct error *err);

// The link's record, with what the analysis adds.
json_t *report_json(const struct report *report);

// These write to stdout. A list has `rows` rows at most.
void report_print(const struct report *report, size_t rows);
void report_print_trace(const struct report *report);
void report_print_page(const struct report *report);

// The exit status of a comparison that finds a slowdown past its threshold.
enum { REPORT_SLOWER = 3 };

struct comparison {
  double threshold_percent; // Negative for none.
  uint64_t noise_us;        // A smaller difference counts as none.
  size_t rows;
};

// Compares the two links, or files of report_json, that the operands name.
int report_compare(const struct cli *cli, const struct comparison *comparison,
                   struct error *err);
