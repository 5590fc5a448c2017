// ltod-worker: runs the jobs that its daemon sends, one at a time.
#include "common/base/io.h"
#include "common/base/proc.h"
#include "daemon/action/action_output.h"
#include "daemon/sandbox/confine.h"
#include "daemon/worker/jobs/farm_action.h"
#include "daemon/worker/jobs/jobs.h"
#include "daemon/worker/runtime/files.h"
#include "daemon/worker/runtime/llvm_options.h"

#include <fcntl.h>
#include <llvm-c/ErrorHandling.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

// jemalloc's settings. LLVM waits much for address translation, so the heap has
// huge pages.
const char *malloc_conf = "narenas:1,thp:always";

static struct run *running;
static uint64_t started_cpu_us;
static bool on_farm;
// Opened early, as a confined worker could not.
static int status_fd, clear_refs_fd;

static uint64_t cpu_us_of(int who) {
  struct rusage usage;
  struct timeval sum;
  getrusage(who, &usage);
  timeradd(&usage.ru_utime, &usage.ru_stime, &sum);
  return (uint64_t)((sum.tv_sec * G_USEC_PER_SEC) + sum.tv_usec);
}

static uint64_t cpu_us(void) {
  return cpu_us_of(RUSAGE_SELF) + cpu_us_of(RUSAGE_CHILDREN);
}

// The most memory that this process has held since the last call.
static uint64_t take_peak_bytes(void) {
  char status[2048] = "";
  const char *peak = pread(status_fd, status, sizeof status - 1, 0) > 0
                         ? strstr(status, "VmHWM:")
                         : NULL;
  io_write_all(clear_refs_fd, span_of_text("5"));
  return peak ? g_ascii_strtoull(peak + strlen("VmHWM:"), NULL, 10) * 1024 : 0;
}

// Until its process ends, LLVM may keep what it read for an option, or count
// for one, as it does for -import-cutoff and -opt-bisect-limit.
static bool leaves_state(const struct run *run) {
  const struct options *options = &run->job->options;
  const struct want *want = &run->result.want;
  return llvm_option_against_ir(options) ||
         (options->llvm_args.count &&
          (run->reads.count || want->names.count || want->blobs.count));
}

static int send_result(struct run *run, struct error *err) {
  struct job_result *result = &run->result;
  result->cpu_us = cpu_us() - started_cpu_us;
  result->peak_bytes = take_peak_bytes();
  result->worker_exits |= leaves_state(run);
  if (on_farm)
    action_leave(run);
  return frame_send(WORKER_SOCKET_FD, WORKER_RESULT, &job_result_schema, result,
                    err);
}

// Ends the job and the process, whose state can no longer be trusted.
static G_NORETURN void give_up(enum outcome outcome, const char *reason) {
  RUN_LOCK;
  struct error err;
  run_collect(running);
  running->result.outcome = outcome;
  running->result.reason = reason;
  running->result.product.diagnostics = running->product.diagnostics;
  running->result.worker_exits = true;
  send_result(running, &err);
  _exit(EXIT_FAILURE);
}

static void on_fatal_error(const char *reason) {
  give_up(OUTCOME_FAILED, reason);
}

static void start_llvm(const struct options *options) {
  static bool started;
  struct error err;
  if (started)
    return;
  started = true;
  if (llvm_option_like(options, "@*"))
    give_up(OUTCOME_UNSUPPORTED, "LLVM options come from a response file");
  LLVMInstallFatalErrorHandler(on_fatal_error);
  // The toolchain has more options: those of Polly and of the other targets.
  if (bridge_init(options->llvm_args.at, options->llvm_args.count, &err) < 0)
    give_up(OUTCOME_UNSUPPORTED, err.text);
  bridge_options_save();
}

// Returns false when there is nothing more to do.
static bool serve_one(struct store *store, const struct digest *worker) {
  g_autoptr(arena_t) arena = arena_new();
  struct error err;
  struct frame frame;
  struct job job;
  if (frame_receive(WORKER_SOCKET_FD, arena, &frame, &err) < 0 ||
      record_decode(&job_schema, frame.body, arena, &job, &err) < 0)
    return false;
  struct run run = {&job, arena, store, *worker, on_farm};
  running = &run;
  started_cpu_us = cpu_us();
  activity_set_module(NO_INPUT);
  files_route(&run);
  start_llvm(&job.options);
  job_run(&run);
  files_route(NULL);
  bool sent = send_result(&run, &err) == 0;
  running = NULL;
  bridge_options_restore();
  return sent && !run.result.worker_exits;
}

static int join_daemon(struct error *err) {
  void *shared = mmap(NULL, sizeof *activity, PROT_READ | PROT_WRITE,
                      MAP_SHARED, WORKER_ACTIVITY_FD, 0);
  if (shared == MAP_FAILED)
    return error_set(err, "ltod-worker is started by the ltod daemon");
  activity = shared;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "ltod-worker");
  return 0;
}

static int set_up(char **argv, struct digest *worker, struct error *err) {
  on_farm = g_strcmp0(argv[1], ACTION_FLAG) == 0;
  if ((on_farm ? action_enter(err) : join_daemon(err)) < 0)
    return -1;
  // On a farm the process is the dynamic loader's, and /proc may be missing.
  auto_fd self = open(on_farm ? argv[0] : proc_own_program(), O_RDONLY);
  if (job_worker_identity(self, worker, err) < 0)
    return -1;
  status_fd = open("/proc/self/status", O_RDONLY);
  clear_refs_fd = open("/proc/self/clear_refs", O_WRONLY);
  (void)signal(SIGXFSZ, SIG_IGN); // The write fails instead.
  return g_strcmp0(argv[1], WORKER_CONFINE_FLAG) == 0
             ? confine_process(WORKER_STORE_FD, err)
             : 0;
}

int main(int argc G_GNUC_UNUSED, char **argv) {
  struct error err;
  struct store store = {.dir = {"the cache", WORKER_STORE_FD}};
  struct digest worker;
  if (set_up(argv, &worker, &err) < 0) {
    g_printerr("%s\n", err.text);
    return EXIT_FAILURE;
  }
  if (on_farm)
    store_keep_in_memory(&store);
  store.read_bytes = &activity->read_bytes;
  while (serve_one(&store, &worker)) {
  }
  return EXIT_SUCCESS;
}
