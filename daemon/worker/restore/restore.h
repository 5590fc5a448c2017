// Turns an object that was compiled with placeholders into the real one.
#pragma once

#include "daemon/worker/restore/values.h"

struct compiled {
  struct span object;
  struct span dwo;        // Empty without split DWARF.
  struct span line_steps; // See statements.h.
};

// Replaces the spans in `files` with ones that last as long as `arena`. Fails
// if the files have a placeholder in a place where it cannot be replaced, or
// debug sections of an unknown layout.
int restore_files(const struct real_values *values, struct compiled *files,
                  struct arena *arena, struct error *err);
