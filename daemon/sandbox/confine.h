// The sandbox of a shared server's workers, which run LLVM on what clients
// send.
#pragma once

#include "common/base/error.h"

// Fails, with the reason, if this kernel cannot confine a process.
int confine_check(struct error *err);

// From here on, this process and its children cannot run a program, load code,
// use the network or signal another process. Of the file system they keep the
// descriptors that are open, and what lies under the directory `dir_fd`, which
// they reach through calls that take a directory, such as openat.
int confine_process(int dir_fd, struct error *err);
