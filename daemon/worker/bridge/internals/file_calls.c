#include "daemon/worker/bridge/internals/file_calls.h"

#include "common/base/intercept.h"

static const struct file_calls *routed;

void bridge_route_files(const struct file_calls *calls) {
  routed = calls;
}

INTERCEPT(int, open, const char *name, int flags, ...) {
  return routed ? routed->open(name, flags) : real_open(name, flags, 0666);
}

INTERCEPT(int, stat, const char *name, struct stat *status) {
  return routed ? routed->stat(name, status) : real_stat(name, status);
}

INTERCEPT(int, lstat, const char *name, struct stat *status) {
  return routed ? routed->stat(name, status) : real_lstat(name, status);
}

INTERCEPT(int, access, const char *name, int mode) {
  struct stat status;
  return routed ? routed->stat(name, &status) : real_access(name, mode);
}

// The client makes the directories of the files that it is given.
INTERCEPT(int, mkdir, const char *name, mode_t mode) {
  return routed ? 0 : real_mkdir(name, mode);
}

INTERCEPT(int, unlink, const char *name) {
  return routed ? routed->remove(name) : real_unlink(name);
}

INTERCEPT(int, remove, const char *name) {
  return routed ? routed->remove(name) : real_remove(name);
}
