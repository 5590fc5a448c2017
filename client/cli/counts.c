#include "client/cli/counts.h"

#include "common/base/display.h"

static void print_share(const char *label, const char *what, uint64_t reused,
                        uint64_t made) {
  if (reused + made)
    display_line(stdout, "%-11s %ju of %ju %s reused", label, reused,
                 reused + made, what);
}

void counts_print(const struct counters *counters) {
  const struct farm_counts *farm = &counters->farm;
  display_line(stdout,
               "Modules:    %ju compiled, %ju reused as they were, %ju reused "
               "after import",
               counters->compiled, counters->backend_hits,
               counters->module_hits);
  if (counters->shared_jobs)
    display_line(stdout, "Shared:     %ju modules from the jobs of other links",
                 counters->shared_jobs);
  print_share("Optimizer:", "runs on a function", counters->functions_reused,
              counters->functions_optimized);
  print_share("Code:", "functions", counters->code_reused,
              counters->code_compiled);
  if (farm->sent_bytes || farm->cache_hits || farm->failures)
    display_line(
        stdout,
        "Farm:       %ju run, %ju cached, %ju overtaken, %ju failed; %s "
        "sent, %s received",
        farm->executed, farm->cache_hits, farm->races_won, farm->failures,
        display_bytes(farm->sent_bytes).text,
        display_bytes(farm->received_bytes).text);
}
