// The bitcode files of a plan that LLVM's own thin link makes. Those of the
// last plan stay in memory, since the next one usually has nearly the same.
#pragma once

#include "daemon/worker/bridge/api/input_file.h"
#include "daemon/worker/runtime/run.h"

// Gives a file for each of the job's modules. They last until the next call.
// A thin module has only its symbol table and summary.
int input_files_load(struct run *run, struct bridge_file ***out,
                     struct error *err);
