// Tells the profiler which pass of the code generator runs on which function.
#include "common/base/intercept.h"
#include "daemon/worker/bridge/convert.hpp"
#include "daemon/worker/profiler/profiler.h"

#include <llvm/Pass.h>

using namespace llvm;
using ltod::toSpan;

// Stands for a function's scope when LLVM's own profiler is off, so that its
// end is reported too.
static char unprofiled;

// Of the passes that run on this module. Asking most of them takes a lock.
static thread_local DenseMap<const Pass *, StringRef> names;

INTERCEPT(void *, get_pass_timer, Pass *pass) {
  StringRef &name = names[pass];
  if (name.empty())
    name = pass->getPassName();
  profiler_pass(toSpan(name));
  return real_get_pass_timer(pass);
}

INTERCEPT(void *, begin_time_trace, StringRef scope, StringRef detail) {
  void *entry = real_begin_time_trace(scope, detail);
  if (scope == "OptModule")
    names.clear();
  if (scope != "OptFunction")
    return entry;
  profiler_stage(STAGE_CODEGEN);
  profiler_function(toSpan(detail));
  return entry ? entry : &unprofiled;
}

INTERCEPT(void, end_time_trace, void *entry) {
  if (entry == &unprofiled)
    profiler_function({});
  else
    real_end_time_trace(entry);
}
