// A small process that cleans up after this one, however this one ends. A
// linker may be killed, crash, or leave by _exit without telling its plugin.
#pragma once

#include "proto/base/arena.h"
#include "proto/base/error.h"

#include <sys/types.h>

struct janitor {
  pid_t pid; // 0 unless it runs.
  int fd;
};

// Forks. The child calls `chore` once this process has ended or has called
// janitor_finish. It keeps only standard error and `kept_fd`, which may be -1.
int janitor_start(struct janitor *janitor, void (*chore)(void *context),
                  void *context, int kept_fd, struct error *err);

// Makes a temporary directory for files, and starts a janitor that removes it.
// Returns NULL on failure.
const char *janitor_directory(struct janitor *janitor, struct arena *arena,
                              struct error *err);

// Has the chore done, and waits for that. Accepts one that never started.
void janitor_finish(struct janitor *janitor);
