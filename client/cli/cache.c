// `ltod cache`: sweeps the store.
#include "client/cli/ask.h"
#include "client/cli/json.h"
#include "common/base/display.h"
#include "common/base/io.h"
#include "common/store/manager.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

static const struct action {
  const char *name;
  enum query_kind query;
  enum sweep_kind sweep;
  const char *removes;
} actions[] = {
    {"verify", QUERY_CACHE_VERIFY, SWEEP_VERIFY, "damaged "},
    {"prune", QUERY_CACHE_PRUNE, SWEEP_PRUNE, ""},
    {"clear", QUERY_CACHE_CLEAR, SWEEP_CLEAR, ""},
};

// Only a daemon knows what its links need. So one that runs does the sweep, and
// its lock keeps a new one away from ours.
static int sweep(const struct cli *cli, const struct action *action,
                 struct sweep *result, struct error *err) {
  enum { TRIES = 500, RETRY_US = 10000 };
  struct store store = {0};
  int rc = ask_cache(cli, &store.dir, err);
  auto_cache_dir cache = store.dir;
  if (rc != 0)
    return rc;
  auto_fd lock = openat(cache.fd, "lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  for (int tries = 0; lock < 0 || flock(lock, LOCK_EX | LOCK_NB) < 0; tries++) {
    if (errno != EWOULDBLOCK || tries == TRIES)
      return error_errno(err, "cannot lock %s", cache.path);
    rc = ask_daemon(cli, action->query, &sweep_schema, cli->arena, result, err);
    if (rc != ASK_ABSENT)
      return rc;
    g_usleep(RETRY_US); // A daemon is starting or leaving.
  }
  struct store_manager *manager =
      store_manager_new(&store, cli->settings.of[SETTING_CACHE_SIZE].number);
  *result = store_manager_sweep(manager, action->sweep);
  store_manager_free(manager);
  return 0;
}

int cache_command(struct cli *cli, struct error *err) {
  if (cli_parse(cli, NULL, err) < 0)
    return -1;
  const struct action *action = actions;
  while (g_strcmp0(action->name, cli->operands.at[0]) != 0)
    if (++action == actions + G_N_ELEMENTS(actions))
      cli_misused(cli, "expected verify, prune or clear");
  struct sweep result = {0};
  if (sweep(cli, action, &result, err) < 0)
    return -1;
  if (cli->json)
    json_print(json_of_record(&sweep_schema, &result));
  else
    display_line(stdout, "Removed %ju %sentries (%s); %ju remain (%s).",
                 result.removed_entries, action->removes,
                 display_bytes(result.removed_bytes).text, result.entries,
                 display_bytes(result.bytes).text);
  return 0;
}
