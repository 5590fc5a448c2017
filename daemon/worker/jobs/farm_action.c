#include "daemon/worker/jobs/farm_action.h"

#include "common/base/io.h"
#include "daemon/action/action_output.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FARM_STDERR_FD = WORKER_STORE_FD + 1 };

// Takes `fd`, which may be -1.
static bool move_to(int fd, int target) {
  return fd >= 0 && (fd == target || (dup2(fd, target) >= 0 && !close(fd)));
}

int action_enter(struct error *err) {
  if (!move_to(open(ACTION_JOB, O_RDONLY), WORKER_SOCKET_FD) ||
      !move_to(open(".", O_RDONLY | O_DIRECTORY), WORKER_STORE_FD) ||
      dup2(STDERR_FILENO, FARM_STDERR_FD) < 0 ||
      !move_to(memfd_create("printed", 0), STDOUT_FILENO) ||
      dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
    return error_errno(err, "cannot set up the action");
  umask(0); // The farm may collect the output as another user.
  return 0;
}

static int write_output(struct run *run, struct error *err) {
  if (run->result.outcome == OUTCOME_UNAVAILABLE)
    return error_set(err, "%s", run->result.reason);
  if (run->result.want.blobs.count)
    return error_set(err, "an input is missing or damaged");
  g_autoptr(GBytes) output =
      action_output_pack(run->store, run->job, &run->result);
  auto_fd fd = openat(WORKER_STORE_FD, ACTION_OUTPUT,
                      O_WRONLY | O_CREAT | O_TRUNC, 0644);
  if (!output || fd < 0 || io_write_all(fd, span_of_bytes(output)) < 0)
    return error_errno(err, "cannot write the result");
  return 0;
}

void action_leave(struct run *run) {
  struct error err;
  if (write_output(run, &err) == 0)
    _exit(EXIT_SUCCESS);
  dprintf(FARM_STDERR_FD, "%s\n", err.text);
  _exit(EXIT_FAILURE);
}
