// Reads the JSON file in which lld describes the backends of a link.
#pragma once

#include "client/backend/batch.h"

// Fills the name and the jobs of `batch`, which may get none. The error does
// not name the file.
int job_file_read(struct span text, struct arena *arena, struct batch *batch,
                  struct error *err);
