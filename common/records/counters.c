#include "common/records/counters.h"

#include "common/base/io.h"
#include "common/records/record_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define TOTALS_FILE "counters"

static SCHEMA(farm_counts, FIELD(farm_counts, executed),
              FIELD(farm_counts, cache_hits), FIELD(farm_counts, races_won),
              FIELD(farm_counts, failures), FIELD(farm_counts, sent_bytes),
              FIELD(farm_counts, received_bytes));
SCHEMA(counters, FIELD(counters, links), FIELD(counters, link_hits),
       FIELD(counters, failed_links), FIELD(counters, cancelled_links),
       FIELD(counters, backend_hits), FIELD(counters, module_hits),
       FIELD(counters, compiled), FIELD(counters, shared_jobs),
       FIELD(counters, imports_skipped), FIELD(counters, functions_reused),
       FIELD(counters, functions_optimized), FIELD(counters, code_reused),
       FIELD(counters, code_compiled), FIELD(counters, uploads),
       FIELD(counters, uploaded_bytes), FIELD(counters, cpu_us),
       CHILD(counters, farm, farm_counts));
static SCHEMA(totals, CHILD(totals, counters, counters),
              FIELD(totals, last_link), FIELD(totals, history_bytes));

static void add_fields(const struct schema *schema, char *sum,
                       const char *more) {
  for (size_t i = 0; i < schema->field_count; i++) {
    const struct field *field = &schema->fields[i];
    if (field->kind == FIELD_RECORD)
      add_fields(field->schema, sum + field->offset, more + field->offset);
    else
      *(uint64_t *)(sum + field->offset) +=
          *(const uint64_t *)(more + field->offset);
  }
}

void counters_add(struct counters *sum, const struct counters *more) {
  add_fields(&counters_schema, (char *)sum, (const char *)more);
}

static struct totals read_locked(int fd) {
  g_autoptr(arena_t) arena = arena_new();
  g_autoptr(GBytes) file = io_read_fd(fd);
  struct error ignored;
  struct totals totals;
  if (!file || record_file_decode(&totals_schema, span_of_bytes(file), arena,
                                  &totals, &ignored) < 0)
    return (struct totals){0};
  return totals;
}

static int open_locked(const struct cache_dir *cache, int flags, int lock) {
  auto_fd fd = openat(cache->fd, TOTALS_FILE, flags | O_CLOEXEC, 0600);
  return fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, lock)) == 0 ? g_steal_fd(&fd)
                                                             : -1;
}

struct totals totals_read(const struct cache_dir *cache) {
  auto_fd fd = open_locked(cache, O_RDONLY, LOCK_SH);
  return read_locked(fd);
}

int totals_update(const struct cache_dir *cache,
                  void (*change)(struct totals *totals, void *context),
                  void *context, struct error *err) {
  auto_fd fd = open_locked(cache, O_RDWR | O_CREAT, LOCK_EX);
  if (fd < 0)
    return error_errno(err, "cannot open %s/" TOTALS_FILE, cache->path);
  struct totals totals = read_locked(fd);
  change(&totals, context);
  // The file is the lock, so it is rewritten in place.
  g_autoptr(GBytes) bytes = record_file_encode(&totals_schema, &totals);
  struct span file = span_of_bytes(bytes);
  if (pwrite(fd, file.data, file.size, 0) != (ssize_t)file.size ||
      ftruncate(fd, (off_t)file.size) < 0)
    return error_errno(err, "cannot write %s/" TOTALS_FILE, cache->path);
  return 0;
}
