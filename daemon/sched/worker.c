#include "daemon/sched/worker.h"

#include "common/base/display.h"
#include "common/base/io.h"
#include "common/base/limits.h"
#include "common/base/proc.h"
#include "common/settings/install.h"
#include "daemon/loop/child.h"
#include "daemon/sched/process_limits.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROGRAM_FD = WORKER_STORE_FD + 1, LAST_OUTPUT_BYTES = 2000 };

int worker_program_open(struct worker_program *program, int store_fd,
                        struct error *err) {
  g_autofree char *path = install_path(INSTALL_WORKER);
  process_limits_raise();
  program->store_fd = store_fd;
  program->fd = open(path, O_RDONLY | O_CLOEXEC);
  if (program->fd < 0)
    return error_errno(err, "cannot open %s", path);
  return job_worker_identity(program->fd, &program->identity, err);
}

// A worker is gone when it has been reaped and all that it sent has been read.
static void finish_if_gone(struct worker *worker) {
  if (!worker->reaped || worker->channel)
    return;
  if (worker->events)
    worker->events->on_gone(worker);
  munmap(worker->activity, sizeof *worker->activity);
  close(worker->printed_fd);
  g_free(worker->over_limit);
  g_free(worker);
}

static void on_process_closed(uv_handle_t *handle) {
  struct worker *worker = handle->data;
  worker->reaped = true;
  finish_if_gone(worker);
}

static void on_process_exit(uv_process_t *process, int64_t status, int signal) {
  struct worker *worker = process->data;
  worker->exit_status = (int)status;
  worker->exit_signal = signal;
  worker->leaving = true;
  uv_close((uv_handle_t *)process, on_process_closed);
}

static void on_channel_closed(void *owner) {
  struct worker *worker = owner;
  worker->channel = NULL;
  worker->leaving = true;
  finish_if_gone(worker);
}

static void on_frame(void *owner, const struct frame *frame) {
  struct worker *worker = owner;
  g_autoptr(arena_t) arena = arena_new();
  struct error err;
  struct job_result result;
  struct slots slots;
  if (frame->type == WORKER_RESULT &&
      record_decode(&job_result_schema, frame->body, arena, &result, &err) ==
          0) {
    worker->events->on_result(worker, &result);
  } else if (frame->type == WORKER_BORROW &&
             record_decode(&slots_schema, frame->body, arena, &slots, &err) ==
                 0) {
    slots.count = worker->events->on_borrow(worker, slots.count);
    channel_send(worker->channel, WORKER_BORROW, &slots_schema, &slots);
  } else {
    worker_kill(worker);
  }
}

static int spawn(uv_loop_t *loop, struct worker *worker,
                 const struct worker_program *program, int socket_fd,
                 int activity_fd) {
  int fds[] = {[STDIN_FILENO] = -1,
               [STDOUT_FILENO] = worker->printed_fd,
               [STDERR_FILENO] = worker->printed_fd,
               [WORKER_SOCKET_FD] = socket_fd,
               [WORKER_ACTIVITY_FD] = activity_fd,
               [WORKER_STORE_FD] = program->store_fd,
               [PROGRAM_FD] = program->fd};
  g_autofree char *file = proc_has_self()
                              ? g_strdup_printf("/proc/self/fd/%d", PROGRAM_FD)
                              : install_path(INSTALL_WORKER);
  char *args[] = {"ltod-worker", program->confined ? WORKER_CONFINE_FLAG : NULL,
                  NULL};
  worker->process.data = worker;
  return child_spawn(loop, &worker->process, file, args, fds, G_N_ELEMENTS(fds),
                     on_process_exit);
}

int worker_start(uv_loop_t *loop, const struct worker_program *program,
                 const struct worker_events *events, void *owner,
                 struct worker **out, struct error *err) {
  static const struct channel_events channel_events = {on_frame,
                                                       on_channel_closed};
  int pair[2] = {-1, -1};
  int paired = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair);
  auto_fd ours = pair[0];
  auto_fd theirs = pair[1];
  auto_fd printed = memfd_create("printed", MFD_CLOEXEC);
  auto_fd shared = memfd_create("activity", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  void *activity = MAP_FAILED;
  if (paired == 0 && printed >= 0 && shared >= 0 &&
      ftruncate(shared, sizeof(struct activity)) == 0 &&
      fcntl(shared, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
    activity = mmap(NULL, sizeof(struct activity), PROT_READ | PROT_WRITE,
                    MAP_SHARED, shared, 0);
  if (activity == MAP_FAILED)
    return error_errno(err, "cannot start a worker");

  struct worker *worker = g_new0(struct worker, 1);
  worker->activity = activity;
  worker->printed_fd = g_steal_fd(&printed);
  int rc = spawn(loop, worker, program, theirs, shared);
  if (rc < 0) {
    uv_close((uv_handle_t *)&worker->process, on_process_closed);
    return error_set(err, "cannot start a worker: %s", uv_strerror(rc));
  }
  worker->events = events;
  worker->owner = owner;
  worker->channel = channel_open(loop, g_steal_fd(&ours), LIMIT_FRAME_BYTES,
                                 &channel_events, worker);
  *out = worker;
  return 0;
}

void worker_send(struct worker *worker, const struct job *job) {
  struct activity *activity = worker->activity;
  *activity = (struct activity){.module = NO_INPUT,
                                .read_bytes = activity->read_bytes,
                                .lanes[0].since_us = g_get_monotonic_time()};
  // A plan also works from what earlier plans have read.
  watchdog_start(&worker->watchdog, worker->process.pid,
                 job->kind == JOB_PLAN ? 0 : activity->read_bytes);
  channel_send(worker->channel, WORKER_JOB, &job_schema, job);
}

void worker_watch(struct worker *worker, struct memory_limit limit) {
  if (worker->leaving)
    return;
  worker->over_limit =
      watchdog_check(&worker->watchdog, worker->activity, limit);
  if (worker->over_limit)
    worker_kill(worker);
}

static void send_signal(struct worker *worker, int signal) {
  if (!uv_is_closing((uv_handle_t *)&worker->process))
    uv_process_kill(&worker->process, signal);
}

void worker_dismiss(struct worker *worker) {
  worker->leaving = true;
  send_signal(worker, SIGCONT); // One that is stopped would never end.
  if (worker->channel)
    channel_close(worker->channel);
}

void worker_kill(struct worker *worker) {
  send_signal(worker, SIGKILL);
  worker_dismiss(worker);
}

static const char *last_output(const struct worker *worker,
                               struct arena *arena) {
  struct stat status = {0};
  fstat(worker->printed_fd, &status);
  off_t start = MAX(status.st_size - LAST_OUTPUT_BYTES, 0);
  char *text = arena_alloc(arena, LAST_OUTPUT_BYTES + 1, 1);
  if (pread(worker->printed_fd, text, LAST_OUTPUT_BYTES, start) <= 0)
    return "";
  g_strchomp(text);
  if (!start)
    return arena_printf(arena, ": %s", text);
  return arena_printf(arena, ": ...%s", strchr(text, '\n') ?: text);
}

char *worker_describe_end(const struct worker *worker) {
  g_autoptr(arena_t) arena = arena_new();
  struct sample place = lane_look(worker->activity->lanes, arena);
  const char *cause =
      worker->exit_signal
          ? g_strsignal(worker->exit_signal)
          : arena_printf(arena, "exit status %d", worker->exit_status);
  return g_strdup_printf(
      "%s in %s%s",
      worker->over_limit
          ?: arena_printf(arena, "the worker crashed (%s)", cause),
      sample_describe(arena, &place), last_output(worker, arena));
}
