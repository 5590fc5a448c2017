// A small process that cleans up after this one, however this one ends. A
// linker may be killed, crash, or leave by _exit without telling its plugin.
#pragma once

#include "common/base/arena.h"
#include "common/base/error.h"

#include <sys/types.h>

struct cleanup {
  pid_t pid; // 0 unless it runs.
  int fd;
};

// Forks. The child calls `action` once this process has ended or has called
// cleanup_finish. It keeps only standard error and `kept_fd`, which may be -1.
int cleanup_start(struct cleanup *cleanup, void (*action)(void *context),
                  void *context, int kept_fd, struct error *err);

// Makes a temporary directory for files, and starts a process that removes it.
// Returns NULL on failure.
const char *cleanup_directory(struct cleanup *cleanup, struct arena *arena,
                              struct error *err);

// Has the action done, and waits for that. Accepts one that never started.
void cleanup_finish(struct cleanup *cleanup);
