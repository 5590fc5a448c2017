// Gives LLVM the files of the running job in place of the file system.
#include "daemon/worker/bridge/internals/intercept.h"
#include "daemon/worker/files.h"

#include <fcntl.h>
#include <unistd.h>

INTERCEPT(int, open, const char *name, int flags, ...) {
  return files_are_routed() ? files_open(name, flags)
                            : real_open(name, flags, 0666);
}

INTERCEPT(int, stat, const char *name, struct stat *status) {
  return files_are_routed() ? files_stat(name, status)
                            : real_stat(name, status);
}

INTERCEPT(int, lstat, const char *name, struct stat *status) {
  return on_stat(name, status);
}

INTERCEPT(int, access, const char *name, int mode) {
  struct stat status;
  return files_are_routed() ? files_stat(name, &status)
                            : real_access(name, mode);
}

// The client makes the directories of the files that it is given.
INTERCEPT(int, mkdir, const char *name, mode_t mode) {
  return files_are_routed() ? 0 : real_mkdir(name, mode);
}

INTERCEPT(int, unlink, const char *name) {
  return files_are_routed() ? files_remove(name) : real_unlink(name);
}

INTERCEPT(int, remove, const char *name) {
  return files_are_routed() ? files_remove(name) : real_remove(name);
}
