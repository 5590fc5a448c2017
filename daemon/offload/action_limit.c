#include "daemon/offload/action_limit.h"

static bool is_loopback(const char *address) {
  g_autofree char *host = NULL;
  return g_uri_split_network(address, G_URI_FLAGS_NONE, NULL, &host, NULL,
                             NULL) &&
         (g_str_equal(host, "localhost") || g_str_equal(host, "::1") ||
          g_str_has_prefix(host, "127."));
}

struct action_limit action_limit_new(const struct settings *settings,
                                     uint32_t cores, bool all_remote) {
  const struct setting_value *jobs = &settings->of[SETTING_REMOTE_JOBS];
  uint64_t most = MAX(jobs->number, 1);
  uint64_t least =
      !jobs->origin && is_loopback(settings->of[SETTING_REMOTE].text)
          ? MIN(all_remote ? 2 * (uint64_t)cores : 1, most)
          : most;
  return (struct action_limit){least, least, most, cores};
}

uint64_t count_other_runnable(uint64_t local_cores) {
  enum { RUNNABLE_FIELD = 3 };
  g_autofree char *text = NULL;
  if (!g_file_get_contents("/proc/loadavg", &text, NULL, NULL))
    return 0;
  g_auto(GStrv) fields = g_strsplit(text, " ", -1);
  if (g_strv_length(fields) <= RUNNABLE_FIELD)
    return 0;
  uint64_t runnable = g_ascii_strtoull(fields[RUNNABLE_FIELD], NULL, 10);
  return runnable - MIN(runnable, local_cores + 1);
}

void action_limit_adapt(struct action_limit *limit, uint64_t in_flight,
                        uint64_t other_runnable) {
  if (2 * other_runnable >= MIN(limit->size, limit->cores))
    limit->size = MAX(limit->size / 2, limit->least);
  else if (in_flight >= limit->size)
    limit->size = MIN(limit->size * 2, limit->most);
}
