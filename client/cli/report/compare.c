// Compares two links. It works on their JSON reports, as CI keeps those between
// runs, and only on the modules that both links compiled, as a cache hit says
// nothing about the compiler's speed.
#include "client/cli/report/report.h"
#include "common/base/display.h"

#include <stdlib.h>

enum side { BEFORE, AFTER, SIDES };

struct change {
  const char *name;
  uint64_t us[SIDES];
};

// One kind of thing that takes time.
struct table {
  const char *title;
  GHashTable *by_name; // Of changes.
};

enum { TOTAL, MODULES, PASSES, TABLES };

static const char *text_of(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key)) ?: "";
}

static uint64_t time_of(const json_t *object, const char *key) {
  return (uint64_t)MAX(json_integer_value(json_object_get(object, key)), 0);
}

static int load(const struct cli *cli, const char *name, json_t **json,
                struct error *err) {
  struct report report;
  json_error_t error;
  if (!g_str_has_suffix(name, ".json")) {
    if (report_load(cli, name, &report, err) < 0)
      return -1;
    *json = report_json(&report);
  } else if (!(*json = json_load_file(name, 0, &error))) {
    return error_set(err, "%s: %s", name, error.text);
  }
  if (!json_is_array(json_object_get(*json, "jobs")))
    return error_set(err, "%s: not the output of 'ltod report --json'", name);
  return 0;
}

// Maps the modules that were compiled to their jobs.
static GHashTable *compiled_jobs(const json_t *report) {
  GHashTable *jobs = g_hash_table_new(g_str_hash, g_str_equal);
  json_t *job = json_object_get(report, "plan");
  size_t index = 0;
  if (time_of(job, "wall_us"))
    g_hash_table_insert(jobs, (char *)text_of(job, "module"), job);
  json_array_foreach(json_object_get(report, "jobs"), index,
                     job) if (g_str_equal(text_of(job, "rung"), "none"))
      g_hash_table_insert(jobs, (char *)text_of(job, "module"), job);
  return jobs;
}

static void charge(struct table *table, const char *name, enum side side,
                   uint64_t us) {
  struct change *change = g_hash_table_lookup(table->by_name, name);
  if (!change) {
    change = g_new0(struct change, 1);
    change->name = name;
    g_hash_table_insert(table->by_name, (char *)name, change);
  }
  change->us[side] += us;
}

static void charge_job(struct table *tables, const json_t *job,
                       enum side side) {
  json_t *sample = NULL;
  size_t index = 0;
  charge(&tables[TOTAL], "all modules", side, time_of(job, "cpu_us"));
  charge(&tables[MODULES], text_of(job, "module"), side,
         time_of(job, "cpu_us"));
  json_array_foreach(json_object_get(job, "samples"), index, sample)
      charge(&tables[PASSES],
             text_of(sample, *text_of(sample, "pass") ? "pass" : "stage"), side,
             time_of(sample, "us"));
}

// Returns the number of modules in common, without the whole program's job.
static size_t fill(struct table *tables, json_t *const *reports) {
  g_autoptr(GHashTable) before = compiled_jobs(reports[BEFORE]);
  g_autoptr(GHashTable) after = compiled_jobs(reports[AFTER]);
  g_autoptr(GList) names = g_hash_table_get_keys(before);
  size_t common = 0;
  for (GList *name = names; name; name = name->next) {
    const json_t *job = g_hash_table_lookup(after, name->data);
    if (!job)
      continue;
    charge_job(tables, g_hash_table_lookup(before, name->data), BEFORE);
    charge_job(tables, job, AFTER);
    common += job != json_object_get(reports[AFTER], "plan");
  }
  return common;
}

static double loss_us(const struct change *change) {
  return (double)change->us[AFTER] - (double)change->us[BEFORE];
}

static double loss_percent(const struct change *change) {
  return 100 * loss_us(change) / (double)MAX(change->us[BEFORE], 1);
}

static int worst_first(const void *a, const void *b) {
  double difference = loss_us(b) - loss_us(a);
  return (difference > 0) - (difference < 0)
             ?: strcmp(((const struct change *)a)->name,
                       ((const struct change *)b)->name);
}

static void print_change(const struct change *change, bool fails) {
  g_autofree char *percent =
      change->us[BEFORE] ? g_strdup_printf("%+.0f%%", loss_percent(change))
                         : g_strdup("new");
  display_line(stdout, "  %11s -> %11s %7s  %s%s",
               display_time(change->us[BEFORE]).text,
               display_time(change->us[AFTER]).text, percent, change->name,
               fails ? "  (over the threshold)" : "");
}

// Shows the total, and what is slower of the rest. Returns whether any of it is
// over the threshold.
static bool show(const struct table *table, bool is_total,
                 const struct comparison *comparison, json_t *rows) {
  g_autoptr(GList) changes =
      g_list_sort(g_hash_table_get_values(table->by_name), worst_first);
  bool any_fails = false;
  size_t shown = 0;
  for (GList *each = changes; each; each = each->next) {
    const struct change *change = each->data;
    bool slower = loss_us(change) > (double)comparison->noise_us;
    bool fails = slower && comparison->threshold_percent >= 0 &&
                 loss_percent(change) > comparison->threshold_percent;
    any_fails |= fails;
    if (!slower && !is_total)
      break;
    if (rows)
      json_array_append_new(
          rows,
          json_pack("{ss sI sI sb}", "name", change->name, "before_us",
                    (json_int_t)change->us[BEFORE], "after_us",
                    (json_int_t)change->us[AFTER], "over_threshold", fails));
    else if (shown++ < comparison->rows || fails)
      print_change(change, fails);
  }
  if (!rows && !shown)
    display_line(stdout, "  none");
  return any_fails;
}

static int show_all(const struct cli *cli, const struct table *tables,
                    size_t common, const struct comparison *comparison) {
  static const char *const keys[] = {"total", "modules", "passes"};
  g_autoptr(json_t) json = json_pack("{sI}", "compared", (json_int_t)common);
  bool fails = false;
  if (!cli->json)
    display_line(stdout, "Modules that both links compiled: %zu", common);
  for (size_t i = 0; i < TABLES; i++) {
    json_t *rows = cli->json ? json_array() : NULL;
    if (rows)
      json_object_set_new(json, keys[i], rows);
    else
      printf("\n%s:\n", tables[i].title);
    fails |= show(&tables[i], i == TOTAL, comparison, rows);
  }
  json_object_set_new(json, "over_threshold", json_boolean(fails));
  if (cli->json)
    json_print(g_steal_pointer(&json));
  return fails ? REPORT_SLOWER : 0;
}

int report_compare(const struct cli *cli, const struct comparison *comparison,
                   struct error *err) {
  g_autoptr(json_t) before = NULL;
  g_autoptr(json_t) after = NULL;
  if (load(cli, cli->operands.at[BEFORE], &before, err) < 0 ||
      load(cli, cli->operands.at[AFTER], &after, err) < 0)
    return -1;
  struct table tables[TABLES] = {
      {"CPU time"}, {"Slower modules"}, {"Slower passes"}};
  for (size_t i = 0; i < TABLES; i++)
    tables[i].by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  size_t common = fill(tables, (json_t *[]){before, after});
  int rc = common ? show_all(cli, tables, common, comparison)
                  : error_set(err, "no module was compiled in both links; "
                                   "compare links from an empty cache");
  for (size_t i = 0; i < TABLES; i++)
    g_hash_table_unref(tables[i].by_name);
  return rc;
}
