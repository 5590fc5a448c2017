#include "daemon/server/metrics.h"

#include "daemon/loop/serial.h"

#include "common/base/io.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

struct snapshot {
  const struct cache_dir *cache;
  const char *path;
  GString *text;
};

static void add_gauge(GString *text, const char *name, uint64_t value) {
  g_string_append_printf(text, "# TYPE ltod_%s gauge\nltod_%s %" PRIu64 "\n",
                         name, name, value);
}

// Prometheus counts time in seconds.
static void add_counter(GString *text, const char *field, uint64_t value) {
  g_autoptr(GString) name = g_string_new(field);
  g_string_append(name, "_total");
  bool is_time = g_string_replace(name, "_us_total", "_seconds_total", 1);
  g_string_append_printf(text, "# TYPE %s counter\n%s %" PRIu64 "%s\n",
                         name->str, name->str, value, is_time ? "e-6" : "");
}

static void add_counters(GString *text, const char *prefix,
                         const struct schema *schema, const char *record) {
  for (size_t i = 0; i < schema->field_count; i++) {
    const struct field *field = &schema->fields[i];
    g_autofree char *name = g_strconcat(prefix, "_", field->name, NULL);
    if (field->kind == FIELD_RECORD)
      add_counters(text, name, field->schema, record + field->offset);
    else
      add_counter(text, name, *(const uint64_t *)(record + field->offset));
  }
}

// The collector runs as another user, and must never see half a file.
static int publish(const char *path, struct span text, struct error *err) {
  g_autoptr(GBytes) old = io_read_file(path, err);
  if (old && span_equal(span_of_bytes(old), text))
    return 0;
  g_autofree char *staged = g_strconcat(path, ".new", NULL);
  if (io_write_file(staged, text, err) < 0)
    return -1;
  if (chmod(staged, 0644) < 0 || rename(staged, path) < 0)
    return error_errno(err, "cannot write %s", path);
  return 0;
}

static void write_snapshot(void *context) {
  static bool failing; // Only the first failure of a series is reported.
  struct snapshot *snapshot = context;
  struct totals totals = totals_read(snapshot->cache);
  GString *text = snapshot->text;
  add_counters(text, "ltod", &counters_schema, (char *)&totals.counters);
  struct error err;
  bool failed =
      publish(snapshot->path, span_of(text->str, text->len), &err) < 0;
  if (failed && !failing)
    g_printerr("ltod: %s\n", err.text);
  failing = failed;
}

static void on_written(void *context) {
  g_autofree struct snapshot *snapshot = context;
  g_string_free(snapshot->text, true);
}

void metrics_refresh(struct services *services, const char *path) {
  const struct sched *sched = &services->sched;
  GString *text =
      g_string_new("# TYPE ltod_build_info gauge\n"
                   "ltod_build_info{version=\"" LTOD_VERSION "\"} 1\n");
  add_gauge(text, "running_links", services->links.length);
  add_gauge(text, "queued_jobs", sched_queued(sched));
  add_gauge(text, "workers", sched->workers.length);
  add_gauge(text, "busy_cores", sched->used.cores);
  add_gauge(text, "cores", sched->budget.cores);
  add_gauge(text, "reserved_memory_bytes", sched->used.memory_bytes);
  add_gauge(text, "memory_budget_bytes", sched->budget.memory_bytes);
  struct snapshot snapshot = {&services->store.dir, path, text};
  serial_push(services->loop, &services->writes, write_snapshot, on_written,
              g_memdup2(&snapshot, sizeof snapshot));
}
