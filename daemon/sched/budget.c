#include "daemon/sched/budget.h"

#include "common/base/proc.h"

#include <sched.h>
#include <string.h>
#include <uv.h>

// The word at `position` in a control file, or 0 if it sets no limit.
static uint64_t read_limit(const char *dir, const char *name, guint position) {
  g_autofree char *path = g_build_filename(dir, name, NULL);
  g_autofree char *text = NULL;
  guint64 limit = 0;
  if (g_file_get_contents(path, &text, NULL, NULL)) {
    g_auto(GStrv) words = g_strsplit_set(text, " \n", -1);
    if (position < g_strv_length(words))
      g_ascii_string_to_unsigned(words[position], 10, 0, G_MAXINT64, &limit,
                                 NULL);
  }
  return limit;
}

static void limit_cores(struct budget *budget, uint64_t quota,
                        uint64_t period) {
  if (quota && period)
    budget->cores = (uint32_t)MIN(budget->cores, (quota + period - 1) / period);
}

static void apply_group(struct budget *budget, const char *dir) {
  static const char *const memory_files[] = {"memory.max", "memory.high",
                                             "memory.limit_in_bytes"};
  for (size_t i = 0; i < G_N_ELEMENTS(memory_files); i++) {
    uint64_t limit = read_limit(dir, memory_files[i], 0);
    if (limit)
      budget->memory_bytes = MIN(budget->memory_bytes, limit);
  }
  limit_cores(budget, read_limit(dir, "cpu.max", 0),
              read_limit(dir, "cpu.max", 1));
  limit_cores(budget, read_limit(dir, "cpu.cfs_quota_us", 0),
              read_limit(dir, "cpu.cfs_period_us", 0));
}

static bool may_set_limits(const char *controllers) {
  return !*controllers || strstr(controllers, "cpu") ||
         strstr(controllers, "memory");
}

void budget_apply_groups(struct budget *budget, const char *membership,
                         const char *mount) {
  g_auto(GStrv) lines = g_strsplit(membership, "\n", -1);
  for (char **line = lines; *line; line++) {
    // A line is "id:controllers:path". Version 2 names no controllers.
    g_auto(GStrv) parts = g_strsplit(*line, ":", 3);
    if (g_strv_length(parts) != 3 || !may_set_limits(parts[1]))
      continue;
    for (char *end = strchr(parts[2], '\0'); end;
         end = strrchr(parts[2], '/')) {
      *end = '\0';
      g_autofree char *dir = g_build_filename(mount, parts[1], parts[2], NULL);
      apply_group(budget, dir);
    }
  }
}

struct budget budget_of_process(pid_t pid) {
  struct budget budget = {uv_available_parallelism(), uv_get_total_memory()};
  cpu_set_t cores;
  if (sched_getaffinity(pid, sizeof cores, &cores) == 0)
    budget.cores = (uint32_t)CPU_COUNT(&cores);
  g_autofree char *membership = proc_read(pid, "cgroup");
  if (membership)
    budget_apply_groups(&budget, membership, "/sys/fs/cgroup");
  return budget;
}
