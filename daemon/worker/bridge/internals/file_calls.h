// Lets the worker stand between LLVM and the file system.
#pragma once

#include <sys/stat.h>

// They return and set errno as the system calls do.
struct file_calls {
  int (*open)(const char *name, int flags);
  int (*stat)(const char *name, struct stat *status);
  int (*remove)(const char *name);
};

// With NULL, calls go to the file system again.
void bridge_route_files(const struct file_calls *calls);
