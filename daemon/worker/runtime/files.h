// Stands between LLVM and the file system. The linker routes LLVM's calls of
// open, stat and the like here, so no job reads what its key does not cover,
// whichever option or assembler directive names the file.
//
// A read is served from the job's table of files and recorded in `reads`. A
// name that is not in the table becomes a want. A write goes to memory.
#pragma once

#include "daemon/worker/runtime/run.h"

// Routes calls to `run`, or with NULL lets them through.
void files_route(struct run *run);

// Moves the files written so far into the run's product.
void files_collect(struct run *run);
