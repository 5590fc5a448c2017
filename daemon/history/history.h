// Writes the history: one file for each link, named by its number, beside the
// baselines of baseline.h. The oldest go when the size limit is reached.
#pragma once

#include "common/records/link_record.h"

// Gives `record` the next number, and stores it. `totals` must be locked.
void history_add(const struct cache_dir *cache, struct totals *totals,
                 struct link_record *record, uint64_t limit_bytes);

// Corrects the outcome of a stored record by its client's report.
void history_amend(const struct cache_dir *cache, struct totals *totals,
                   uint64_t id, const struct link_report *report);

// Removes the oldest files if the history has passed its limit.
void history_trim(const struct cache_dir *cache, struct totals *totals,
                  uint64_t limit_bytes);
