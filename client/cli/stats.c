// `ltod stats`: the counters of all links, and the size of the store.
#include "client/cli/ask.h"
#include "client/cli/counts.h"
#include "client/cli/json.h"
#include "client/cli/text.h"
#include "daemon/store/manager.h"

static void zero_counters(struct ledger *ledger, void *context G_GNUC_UNUSED) {
  ledger->counters = (struct counters){0};
}

static struct sweep measure_store(const struct place *place) {
  struct store store = {*place};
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
  auto_place place;
  int rc = ask_cache(cli, &place, err);
  if (rc < 0 ||
      (rc == 0 && zero && ledger_update(&place, zero_counters, NULL, err) < 0))
    return -1;
  struct counters all = {0};
  struct sweep store = {0};
  if (rc == 0) {
    all = ledger_read(&place).counters;
    store = measure_store(&place);
  }
  if (cli->json) {
    json_t *json = json_of_record(&counters_schema, &all);
    json_object_update_new(
        json, json_pack("{sI sI}", "store_entries", (json_int_t)store.entries,
                        "store_bytes", (json_int_t)store.bytes));
    json_print(json);
    return 0;
  }
  text_line(stdout,
            "Links:      %ju, of which %ju reused whole, %ju failed, %ju "
            "cancelled",
            all.links, all.link_hits, all.failed_links, all.cancelled_links);
  counts_print(&all);
  text_line(stdout, "Uploaded:   %ju files, %s", all.uploads,
            words_bytes(all.uploaded_bytes).text);
  text_line(stdout, "CPU time:   %s", words_time(all.cpu_us).text);
  text_line(stdout, "Store:      %s in %ju entries, at %s",
            words_bytes(store.bytes).text, store.entries,
            cli->settings.of[SETTING_DIR].text);
  return 0;
}
