// Turns a module that stands alone into an object.
#pragma once

#include "daemon/worker/run.h"

// Optimizes `bitcode` as a thin backend does, and generates its code.
int compile_unit(struct run *run, struct span bitcode,
                 const struct side_files *files, GBytes **object,
                 struct error *err);
