// Starts the daemon's helper programs.
#pragma once

#include <stddef.h>
#include <uv.h>

// The child's descriptor N is our `fds[N]`, or /dev/null for -1. It gets
// nothing of the daemon's environment that could change what it does. Returns a
// libuv error; `process` must be closed even then.
int child_spawn(uv_loop_t *loop, uv_process_t *process, const char *file,
                char **args, const int *fds, size_t fd_count,
                uv_exit_cb on_exit);
