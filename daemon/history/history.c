#include "daemon/history/history.h"

#include "common/records/record_file.h"

// Totals that were lost must not start the numbers again.
static void recount(const struct cache_dir *cache, struct totals *totals) {
  g_autoptr(arena_t) arena = arena_new();
  g_autofree char *folder = history_folder(cache);
  struct link_ids ids = history_list(cache, arena);
  totals->last_link = ids.newest_first.count ? ids.newest_first.at[0] : 0;
  totals->history_bytes = record_file_prune(folder, SIZE_MAX, UINT64_MAX);
}

void history_add(const struct cache_dir *cache, struct totals *totals,
                 struct link_record *record, uint64_t limit_bytes) {
  struct error ignored; // No link depends on its record.
  if (!totals->last_link)
    recount(cache, totals);
  record->id = ++totals->last_link;
  g_autofree char *path = history_path(cache, record->id);
  record_file_write(path, &link_record_schema, record, &ignored);
  // One huge link must not push out all others, and itself.
  if (record_file_disk_bytes(path) > limit_bytes / 2) {
    FOR_EACH (job, record->jobs)
      job->samples.count = 0;
    record_file_write(path, &link_record_schema, record, &ignored);
  }
  totals->history_bytes += record_file_disk_bytes(path);
}

void history_amend(const struct cache_dir *cache, struct totals *totals,
                   uint64_t id, const struct link_report *report) {
  g_autoptr(arena_t) arena = arena_new();
  g_autofree char *path = history_path(cache, id);
  struct link_record record;
  struct error ignored;
  if (record_file_read(path, &link_record_schema, arena, &record, &ignored) < 0)
    return;
  if (*report->fallback) {
    record.fallback = report->fallback;
    record.error = "";
  }
  if (!*record.error)
    record.error = report->error;
  record.counters.failed_links = *report->error != 0;
  if (*report->error || *report->fallback)
    record.outcome = *report->error ? "failed" : "fallback";
  record.linker_after_us =
      report->elapsed_us -
      MIN(report->elapsed_us, record.linker_before_us + record.wall_us);
  totals->history_bytes -=
      MIN(totals->history_bytes, record_file_disk_bytes(path));
  record_file_write(path, &link_record_schema, &record, &ignored);
  totals->history_bytes += record_file_disk_bytes(path);
}

void history_trim(const struct cache_dir *cache, struct totals *totals,
                  uint64_t limit_bytes) {
  g_autofree char *folder = history_folder(cache);
  // Going well below the limit keeps walks of the folder rare.
  if (totals->history_bytes > limit_bytes)
    totals->history_bytes =
        record_file_prune(folder, SIZE_MAX, limit_bytes - (limit_bytes / 8));
}
