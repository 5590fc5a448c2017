#include "daemon/sched/watchdog.h"

#include "common/base/display.h"
#include "common/base/proc.h"
#include "common/records/job.h"

#include <signal.h>
#include <sys/wait.h>

enum {
  READING_BASE_BYTES = 512 << 20,
  READING_FACTOR = 100, // Bitcode takes about 20 times its size in memory.
  LONGEST_STOP_US = 10 * G_USEC_PER_SEC,
};

void watchdog_start(struct watchdog *watchdog, pid_t pid, uint64_t read_bytes) {
  *watchdog = (struct watchdog){pid, proc_resident_bytes(pid), read_bytes};
}

// A debugger's stops do not show here.
static void continue_if_stopped(struct watchdog *watchdog) {
  siginfo_t info = {0};
  waitid(P_PID, (id_t)watchdog->pid, &info, WSTOPPED | WNOHANG | WNOWAIT);
  int64_t now_us = g_get_monotonic_time();
  if (!info.si_pid)
    watchdog->stopped_us = 0;
  else if (!watchdog->stopped_us)
    watchdog->stopped_us = now_us;
  else if (now_us - watchdog->stopped_us > LONGEST_STOP_US)
    kill(watchdog->pid, SIGCONT);
}

static bool is_reading(struct watchdog *watchdog,
                       const struct activity *activity) {
  enum stage stage = activity->lanes[0].stage;
  watchdog->has_compiled |= stage >= STAGE_OPTIMIZE;
  return !watchdog->has_compiled && activity->module != NO_INPUT;
}

char *watchdog_check(struct watchdog *watchdog, const struct activity *activity,
                     struct memory_limit limit) {
  continue_if_stopped(watchdog);
  uint64_t resident = proc_resident_bytes(watchdog->pid);
  if (resident > limit.bytes)
    return g_strdup_printf("the job passed the job_memory limit of %s",
                           display_bytes(limit.bytes).text);
  uint64_t read = activity->read_bytes - watchdog->read_bytes;
  uint64_t allowed = READING_BASE_BYTES + (read * READING_FACTOR);
  if (limit.bounds_reading && is_reading(watchdog, activity) &&
      resident > watchdog->resident_bytes + allowed)
    return g_strdup_printf(
        "the bitcode seems to be damaged (if not, set job_memory): %s of input "
        "took over %s of memory",
        display_bytes(read).text, display_bytes(allowed).text);
  return NULL;
}
