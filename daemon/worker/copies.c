#include "daemon/worker/copies.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// It lives in memory that the worker and its copies share.
struct copies {
  struct run *run;
  GArray *pids;
  atomic_bool dismissed;
};

struct copies *copies_new(struct run *run) {
  if (!run_fragments(run))
    return NULL;
  struct copies *copies = mmap(NULL, sizeof *copies, PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (copies == MAP_FAILED)
    return NULL;
  copies->run = run;
  copies->pids = g_array_new(false, false, sizeof(pid_t));
  return copies;
}

void copies_free(struct copies *copies) {
  if (!copies)
    return;
  copies_wait(copies);
  g_array_unref(copies->pids);
  munmap(copies, sizeof *copies);
}

unsigned copies_count(const struct copies *copies) {
  return copies->pids->len;
}

unsigned copies_reserve(struct copies *copies, unsigned wanted) {
  uint32_t *held = &copies->run->borrowed_cores;
  if (wanted > *held)
    *held += run_borrow_cores(wanted - *held);
  return MIN(wanted, *held);
}

// The worker will meet any error itself, and report it.
static void become_copy(struct run *run, pid_t worker) {
  int sink = memfd_create("ltod-copy", 0);
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != worker || sink < 0 ||
      dup2(sink, STDOUT_FILENO) < 0 || dup2(sink, STDERR_FILENO) < 0 ||
      dup2(sink, WORKER_SOCKET_FD) < 0)
    _exit(EXIT_FAILURE);
  fragments_refresh(run_fragments(run));
  meter_join();
}

bool copies_fork(struct copies *copies) {
  pid_t worker = getpid();
  pid_t pid = fork();
  if (pid == 0)
    become_copy(copies->run, worker);
  else if (pid > 0)
    g_array_append_val(copies->pids, pid);
  return pid == 0;
}

void copies_dismiss(struct copies *copies) {
  copies->dismissed = true;
}

void copies_wait(struct copies *copies) {
  GArray *pids = copies->pids;
  if (pids->len) {
    meter_function(span_of(NULL, 0)); // The time is no function's.
    for (guint i = 0; i < pids->len; i++)
      TEMP_FAILURE_RETRY(waitpid(g_array_index(pids, pid_t, i), NULL, 0));
    g_array_set_size(pids, 0);
    // They may have added segments.
    fragments_refresh(run_fragments(copies->run));
  }
  copies->dismissed = false;
}

void copies_step(struct copies *copies) {
  if (copies->dismissed)
    copies_leave();
}

void copies_leave(void) {
  meter_leave();
  _exit(EXIT_SUCCESS);
}
