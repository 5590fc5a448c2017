#include "daemon/worker/function_cache/forks.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// It lives in memory that the worker and its forks share.
struct forks {
  struct run *run;
  GArray *pids;
  atomic_bool dismissed;
};

struct forks *forks_new(struct run *run) {
  if (!run_fragments(run))
    return NULL;
  struct forks *forks = mmap(NULL, sizeof *forks, PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (forks == MAP_FAILED)
    return NULL;
  forks->run = run;
  forks->pids = g_array_new(false, false, sizeof(pid_t));
  return forks;
}

void forks_free(struct forks *forks) {
  if (!forks)
    return;
  forks_wait(forks);
  g_array_unref(forks->pids);
  munmap(forks, sizeof *forks);
}

unsigned forks_count(const struct forks *forks) {
  return forks->pids->len;
}

unsigned forks_reserve(struct forks *forks, unsigned wanted) {
  uint32_t *held = &forks->run->borrowed_cores;
  if (wanted > *held)
    *held += run_borrow_cores(wanted - *held);
  return MIN(wanted, *held);
}

// The worker will meet any error itself, and report it.
static void become_fork(struct run *run, pid_t worker) {
  int sink = memfd_create("ltod-fork", 0);
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != worker || sink < 0 ||
      dup2(sink, STDOUT_FILENO) < 0 || dup2(sink, STDERR_FILENO) < 0 ||
      dup2(sink, WORKER_SOCKET_FD) < 0)
    _exit(EXIT_FAILURE);
  fragments_refresh(run_fragments(run));
  profiler_join();
}

bool forks_start(struct forks *forks) {
  pid_t worker = getpid();
  pid_t pid = fork();
  if (pid == 0)
    become_fork(forks->run, worker);
  else if (pid > 0)
    g_array_append_val(forks->pids, pid);
  return pid == 0;
}

void forks_dismiss(struct forks *forks) {
  forks->dismissed = true;
}

void forks_wait(struct forks *forks) {
  GArray *pids = forks->pids;
  if (pids->len) {
    profiler_function(span_of(NULL, 0)); // The time is no function's.
    for (guint i = 0; i < pids->len; i++)
      TEMP_FAILURE_RETRY(waitpid(g_array_index(pids, pid_t, i), NULL, 0));
    g_array_set_size(pids, 0);
    // They may have added segments.
    fragments_refresh(run_fragments(forks->run));
  }
  forks->dismissed = false;
}

void forks_step(struct forks *forks) {
  if (forks->dismissed)
    forks_leave();
}

void forks_leave(void) {
  profiler_leave();
  _exit(EXIT_SUCCESS);
}
