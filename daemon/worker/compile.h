// Optimizes a module that needs no index, and generates its code.
#pragma once

#include "daemon/worker/run.h"

int compile_module(struct run *run, struct bridge *bridge, LLVMModuleRef module,
                   GBytes **object, struct error *err);
