// Looks a name up among the files that a job may read.
#pragma once

#include "common/wire/messages.h"

static inline const struct file *file_find(const struct file *files,
                                           size_t count, const char *name) {
  for (size_t i = 0; i < count; i++)
    if (strcmp(files[i].name, name) == 0)
      return &files[i];
  return NULL;
}
