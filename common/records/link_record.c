#include "common/records/link_record.h"

#include "common/records/record_file.h"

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
static SCHEMA(step_record, FIELD(step_record, name),
              FIELD(step_record, start_us), FIELD(step_record, wall_us));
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
       CHILD(link_record, text, text_sizes), FIELD(link_record, fallback),
       FIELD(link_record, linker_before_us),
       FIELD(link_record, linker_after_us),
       CHILD_LIST(link_record, steps, step_record));

char *history_folder(const struct cache_dir *cache) {
  return g_build_filename(cache->path, HISTORY_FOLDER, NULL);
}

char *history_path(const struct cache_dir *cache, uint64_t id) {
  return g_strdup_printf("%s/" HISTORY_FOLDER "/%ju", cache->path, id);
}

static int descending(const void *a, const void *b) {
  uint64_t left = *(const uint64_t *)a;
  uint64_t right = *(const uint64_t *)b;
  return (left < right) - (left > right);
}

struct link_ids history_list(const struct cache_dir *cache,
                             struct arena *arena) {
  g_autofree char *folder = history_folder(cache);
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

int history_read(const struct cache_dir *cache, uint64_t id,
                 struct arena *arena, struct link_record *record,
                 struct error *err) {
  g_autofree char *path = history_path(cache, id);
  return record_file_read(path, &link_record_schema, arena, record, err);
}
