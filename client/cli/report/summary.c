// The report as text.
#include "client/cli/counts.h"
#include "client/cli/links.h"
#include "client/cli/report/report.h"
#include "common/base/display.h"

static void print_shares(const char *heading, const struct shares *shares,
                         uint64_t total_us, size_t rows) {
  if (!shares->all.count)
    return;
  putchar('\n');
  display_line(stdout, "%s:", heading);
  for (size_t i = 0; i < MIN(shares->all.count, rows); i++) {
    const struct share *share = &shares->all.at[i];
    display_line(stdout, "  %11s %5.1f%%  %s%s%s", display_time(share->us).text,
                 100.0 * (double)share->us / (double)MAX(total_us, 1),
                 share->name, share->module ? ", in " : "",
                 share->module ?: "");
  }
}

static void print_savings(const struct savings *saved) {
  struct share caches[] = {{"the whole link", NULL, saved->link_us},
                           {"modules as they were", NULL, saved->backend_us},
                           {"modules after import", NULL, saved->module_us},
                           {"functions", NULL, saved->function_us}};
  const char *label = "Saved:";
  for (size_t i = 0; i < G_N_ELEMENTS(caches); i++)
    if (caches[i].us) {
      display_line(stdout, "%-11s about %s of CPU time by reusing %s", label,
                   display_time(caches[i].us).text, caches[i].name);
      label = "";
    }
}

static void print_profile(const struct profile_match *profile, size_t rows) {
  if (!*profile->kind)
    return;
  display_line(
      stdout,
      "Profile:    %s; %.1f%% of its counts match, in %u of %u functions",
      profile->kind,
      100.0 * (double)profile->matched_samples /
          (double)MAX(profile->samples, 1),
      profile->matched_functions, profile->functions);
  if (profile->stale.count)
    puts("\nHottest stale functions of the profile, by their counts:");
  for (size_t i = 0; i < MIN(profile->stale.count, rows); i++)
    display_line(stdout, "  %11ju  %s", profile->stale.at[i].samples,
                 profile->stale.at[i].name);
}

void report_print(const struct report *report, size_t rows) {
  const struct link_record *link = &report->link;
  const struct analysis *analysis = &report->analysis;
  uint64_t cpu_us = 0;
  FOR_EACH (module, analysis->modules.all)
    cpu_us += module->us;
  links_print_heading(link);
  if (!link->counters.link_hits)
    counts_print(&link->counters);
  print_savings(&link->saved);
  if (analysis->bars.count) {
    display_line(stdout, "CPU time:   %s, with %u cores %u%% busy",
                 display_time(link->counters.cpu_us).text, link->cores,
                 analysis->core_use_percent);
    display_line(stdout, "Memory:     up to %s in jobs at once",
                 display_bytes(analysis->peak_memory_bytes).text);
  }
  display_line(stdout, "Text:       %s, of which %s hot and %s cold",
               display_bytes(link->text.total).text,
               display_bytes(link->text.hot).text,
               display_bytes(link->text.cold).text);
  print_profile(&link->profile, rows);
  print_shares("Steps, in order", &analysis->steps,
               link->linker_before_us + link->wall_us + link->linker_after_us,
               SIZE_MAX);
  print_shares("Critical path, and its share of the link's time",
               &analysis->critical_path, link->wall_us, SIZE_MAX);
  print_shares("Stages", &analysis->stages, cpu_us, SIZE_MAX);
  print_shares("Costliest modules", &analysis->modules, cpu_us, rows);
  print_shares("Costliest functions", &analysis->functions, cpu_us, rows);
  print_shares("Costliest passes", &analysis->passes, cpu_us, rows);
}
