#include "daemon/history/history.h"

#include "daemon/history/archive.h"

#include <stdlib.h>

SCHEMA(reason, FIELD(reason, kind), FIELD(reason, subject),
       FIELD(reason, function), FIELD(reason, text));
static SCHEMA(job_record, FIELD(job_record, module), FIELD(job_record, input),
              FIELD(job_record, rung), CHILD_LIST(job_record, reasons, reason),
              FIELD(job_record, code_obstacle), FIELD(job_record, remote),
              FIELD(job_record, shared), FIELD(job_record, start_us),
              FIELD(job_record, wall_us), FIELD(job_record, cpu_us),
              FIELD(job_record, peak_bytes), FIELD(job_record, input_bytes),
              FIELD(job_record, object_bytes),
              FIELD(job_record, functions_reused),
              FIELD(job_record, functions_optimized),
              FIELD(job_record, code_reused), FIELD(job_record, code_compiled),
              CHILD_LIST(job_record, samples, sample));
static SCHEMA(savings, FIELD(savings, link_us), FIELD(savings, backend_us),
              FIELD(savings, module_us), FIELD(savings, function_us));
SCHEMA(link_record, FIELD(link_record, id), FIELD(link_record, output),
       FIELD(link_record, directory), FIELD(link_record, outcome),
       FIELD(link_record, error), FIELD(link_record, version),
       FIELD(link_record, started_unix_us), FIELD(link_record, wall_us),
       FIELD(link_record, cores), FIELD(link_record, inputs),
       FIELD(link_record, objects), CHILD(link_record, counters, counters),
       CHILD(link_record, saved, savings), FIELD(link_record, baseline),
       FIELD_LIST(link_record, changed_inputs),
       CHILD(link_record, plan, job_record),
       CHILD_LIST(link_record, jobs, job_record),
       CHILD(link_record, profile, profile_match),
       CHILD(link_record, text, text_sizes), FIELD(link_record, fallback));

static char *folder_of(const struct place *place) {
  return g_build_filename(place->path, HISTORY_FOLDER, NULL);
}

static char *path_of(const struct place *place, uint64_t id) {
  return g_strdup_printf("%s/" HISTORY_FOLDER "/%ju", place->path, id);
}

static int descending(const void *a, const void *b) {
  uint64_t left = *(const uint64_t *)a;
  uint64_t right = *(const uint64_t *)b;
  return (left < right) - (left > right);
}

struct link_ids history_list(const struct place *place, struct arena *arena) {
  g_autofree char *folder = folder_of(place);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  struct link_ids ids = {0};
  uint64_t id = 0;
  for (const char *name; dir && (name = g_dir_read_name(dir));)
    if (g_ascii_string_to_unsigned(name, 10, 1, INT64_MAX, &id, NULL))
      list_push(arena, ids.newest_first, id);
  if (ids.newest_first.count)
    qsort(ids.newest_first.at, ids.newest_first.count, sizeof id, descending);
  return ids;
}

// A ledger that was lost must not start the numbers again.
static void recount(const struct place *place, struct ledger *ledger) {
  g_autoptr(arena_t) arena = arena_new();
  g_autofree char *folder = folder_of(place);
  struct link_ids ids = history_list(place, arena);
  ledger->last_link = ids.newest_first.count ? ids.newest_first.at[0] : 0;
  ledger->history_bytes = archive_prune(folder, SIZE_MAX, UINT64_MAX);
}

void history_add(const struct place *place, struct ledger *ledger,
                 struct link_record *record, uint64_t limit_bytes) {
  struct error ignored; // No link depends on its record.
  if (!ledger->last_link)
    recount(place, ledger);
  record->id = ++ledger->last_link;
  g_autofree char *path = path_of(place, record->id);
  archive_write(path, &link_record_schema, record, &ignored);
  // One huge link must not push out all others, and itself.
  if (archive_disk_bytes(path) > limit_bytes / 2) {
    FOR_EACH (job, record->jobs)
      job->samples.count = 0;
    archive_write(path, &link_record_schema, record, &ignored);
  }
  ledger->history_bytes += archive_disk_bytes(path);
}

void history_amend(const struct place *place, struct ledger *ledger,
                   uint64_t id, const struct link_report *report) {
  g_autoptr(arena_t) arena = arena_new();
  g_autofree char *path = path_of(place, id);
  struct link_record record;
  struct error ignored;
  if (archive_read(path, &link_record_schema, arena, &record, &ignored) < 0)
    return;
  if (*report->fallback) {
    record.fallback = report->fallback;
    record.error = "";
  }
  if (!*record.error)
    record.error = report->error;
  record.counters.failed_links = *report->error != 0;
  record.outcome = *report->error ? "failed" : "fallback";
  ledger->history_bytes -= MIN(ledger->history_bytes, archive_disk_bytes(path));
  archive_write(path, &link_record_schema, &record, &ignored);
  ledger->history_bytes += archive_disk_bytes(path);
}

void history_trim(const struct place *place, struct ledger *ledger,
                  uint64_t limit_bytes) {
  g_autofree char *folder = folder_of(place);
  // Going well below the limit keeps walks of the folder rare.
  if (ledger->history_bytes > limit_bytes)
    ledger->history_bytes =
        archive_prune(folder, SIZE_MAX, limit_bytes - (limit_bytes / 8));
}

int history_read(const struct place *place, uint64_t id, struct arena *arena,
                 struct link_record *record, struct error *err) {
  g_autofree char *path = path_of(place, id);
  return archive_read(path, &link_record_schema, arena, record, err);
}
