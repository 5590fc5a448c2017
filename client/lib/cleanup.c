#include "client/lib/cleanup.h"

#include "common/base/io.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_all_but(int first, int second) {
  int last = MAX(MAX(first, second), STDERR_FILENO);
  for (int fd = 0; fd < last; fd++)
    if (fd != first && fd != second && fd != STDERR_FILENO)
      close(fd);
  closefrom(last + 1);
}

static void wait_for_parent(int fd, int kept_fd) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  close_all_but(fd, kept_fd);
  char byte = 0;
  while (TEMP_FAILURE_RETRY(read(fd, &byte, 1)) > 0)
    ;
}

int cleanup_start(struct cleanup *cleanup, void (*action)(void *context),
                  void *context, int kept_fd, struct error *err) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
    return error_errno(err, "cannot make a socket");
  pid_t pid = fork();
  if (pid == 0) {
    wait_for_parent(ends[1], kept_fd);
    action(context);
    _exit(0);
  }
  close(ends[1]);
  if (pid < 0) {
    close(ends[0]);
    return error_errno(err, "cannot start a process");
  }
  // A signal to our process group must spare it, even before it has first run.
  setpgid(pid, pid);
  *cleanup = (struct cleanup){pid, ends[0]};
  return 0;
}

void cleanup_finish(struct cleanup *cleanup) {
  if (!cleanup->pid)
    return;
  // Unlike close, this works even if another child has a copy of the socket.
  shutdown(cleanup->fd, SHUT_WR);
  TEMP_FAILURE_RETRY(waitpid(cleanup->pid, NULL, 0));
  close(cleanup->fd);
  cleanup->pid = 0;
}

static void remove_directory(void *path) {
  io_remove_tree(path);
}

const char *cleanup_directory(struct cleanup *cleanup, struct arena *arena,
                              struct error *err) {
  g_autofree char *path = io_make_temporary_dir(".", err);
  if (!path)
    return NULL;
  if (cleanup_start(cleanup, remove_directory, path, -1, err) < 0) {
    rmdir(path);
    return NULL;
  }
  return arena_text(arena, span_of_text(path));
}
