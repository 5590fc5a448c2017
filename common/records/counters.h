// The counters of all links of a cache. They are in a file, so they outlive the
// daemon and can be read without one.
#pragma once

#include "common/records/job.h"
#include "common/settings/cache_dir.h"

// What a farm has done for a link, or for many.
struct farm_counts {
  uint64_t executed;
  uint64_t cache_hits;
  uint64_t races_won; // By local cores.
  uint64_t failures;
  uint64_t sent_bytes;
  uint64_t received_bytes;
};

// What one link has done, or many. docs/commands.md describes each.
struct counters {
  uint64_t links;
  uint64_t link_hits;
  uint64_t failed_links;
  uint64_t cancelled_links;
  // Each object of a link that missed the link cache is in one of these four.
  uint64_t backend_hits;
  uint64_t module_hits;
  uint64_t compiled;
  uint64_t shared_jobs; // Another link was already waiting for the same job.
  uint64_t imports_skipped;
  uint64_t functions_reused;
  uint64_t functions_optimized;
  uint64_t code_reused;
  uint64_t code_compiled;
  uint64_t uploads;
  uint64_t uploaded_bytes;
  uint64_t cpu_us; // Of jobs on this machine.
  struct farm_counts farm;
};

struct totals {
  struct counters counters;
  uint64_t last_link;     // The number of the latest link in the history.
  uint64_t history_bytes; // Never less than the history takes.
};

extern const struct schema counters_schema;

void counters_add(struct counters *sum, const struct counters *more);

// A totals that is missing or damaged reads as zero.
struct totals totals_read(const struct cache_dir *cache);

// Calls `change` and stores the result, while all other threads and processes
// that use the totals wait.
int totals_update(const struct cache_dir *cache,
                  void (*change)(struct totals *totals, void *context),
                  void *context, struct error *err);
