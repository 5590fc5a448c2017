// Writes down what a link did, in the background after its reply.
#include "daemon/link/link.h"

static void count_work(struct counters *counters,
                       const struct job_result *result,
                       const struct job_trace *trace) {
  if (trace->shared)
    return;
  counters->imports_skipped += result->skipped_import;
  counters->functions_reused += result->functions_reused;
  counters->functions_optimized += result->functions_optimized;
  counters->code_reused += result->code_reused;
  counters->code_compiled += result->code_compiled;
  counters->cpu_us += trace->remote ? 0 : result->cpu_us;
}

static struct counters count(const struct link *link) {
  struct counters counters = link->counters;
  counters.farm = link->farm;
  if (link->is_scan)
    return counters;
  counters.links = 1;
  counters.link_hits =
      !link->plans && !counters.failed_links && !counters.cancelled_links;
  count_work(&counters, &link->plan_result, &link->plan_trace);
  FOR_EACH (each, link->items) {
    const struct item *item = *each;
    if (!item->ready || counters.link_hits)
      continue;
    count_work(&counters, &item->result, &item->trace);
    if (item->trace.shared)
      counters.shared_jobs++;
    else if (item->result.rung == RUNG_NONE)
      counters.compiled++;
    else if (item->result.rung == RUNG_MODULE)
      counters.module_hits++;
    else
      counters.backend_hits++;
  }
  return counters;
}

static void add_counters(struct ledger *ledger, void *counters) {
  counters_add(&ledger->counters, counters);
}

void chronicle_write(void *context) {
  const struct link *link = context;
  struct counters counters = count(link);
  struct error ignored; // The link has not suffered.
  ledger_update(&link->services->store.place, add_counters, &counters,
                &ignored);
}
