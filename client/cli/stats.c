// `ltod stats`: the counters of all links, and the size of the store.
#include "client/cli/ask.h"
#include "client/cli/counts.h"
#include "client/cli/json.h"
#include "common/base/display.h"
#include "common/store/manager.h"

static void zero_counters(struct totals *totals, void *context G_GNUC_UNUSED) {
  totals->counters = (struct counters){0};
}

static struct sweep measure_store(const struct cache_dir *cache) {
  struct store store = {*cache};
  struct store_manager *manager = store_manager_new(&store, 0);
  struct sweep size = store_manager_measure(manager);
  store_manager_free(manager);
  return size;
}

int stats_command(struct cli *cli, struct error *err) {
  gboolean zero = false;
  const GOptionEntry options[] = {
      {"zero", 'z', 0, G_OPTION_ARG_NONE, &zero, "Set the counters to zero"},
      {NULL}};
  if (cli_parse(cli, options, err) < 0)
    return -1;
  auto_cache_dir cache;
  int rc = ask_cache(cli, &cache, err);
  if (rc < 0 ||
      (rc == 0 && zero && totals_update(&cache, zero_counters, NULL, err) < 0))
    return -1;
  struct counters all = {0};
  struct sweep store = {0};
  if (rc == 0) {
    all = totals_read(&cache).counters;
    store = measure_store(&cache);
  }
  if (cli->json) {
    json_t *json = json_of_record(&counters_schema, &all);
    json_object_update_new(
        json, json_pack("{sI sI}", "store_entries", (json_int_t)store.entries,
                        "store_bytes", (json_int_t)store.bytes));
    json_print(json);
    return 0;
  }
  display_line(stdout,
               "Links:      %ju, of which %ju reused whole, %ju failed, %ju "
               "cancelled",
               all.links, all.link_hits, all.failed_links, all.cancelled_links);
  counts_print(&all);
  display_line(stdout, "Uploaded:   %ju files, %s", all.uploads,
               display_bytes(all.uploaded_bytes).text);
  display_line(stdout, "CPU time:   %s", display_time(all.cpu_us).text);
  display_line(stdout, "Store:      %s in %ju entries, at %s",
               display_bytes(store.bytes).text, store.entries,
               cli->settings.of[SETTING_DIR].text);
  return 0;
}
