// The names that a link gives to its modules, and to the files of its tasks.
#pragma once

#include "daemon/worker/runtime/run.h"

#define FULL_MODULE_NAME "ld-temp.o" // As LLVM calls it.

// Makes the names unique, by adding a number to those that are taken.
void tasks_make_unique(const char **names, size_t count, struct arena *arena);

struct side_files tasks_side_files(struct run *run, uint32_t task);

// Stores an object that LLVM has generated itself, and adds it to the plan.
int tasks_add_object(struct run *run, uint32_t task, struct span object,
                     struct error *err);
