// Tells the meter which pass runs on which function.
//
// The worker is its own pass plugin, which is how it reaches the PassBuilder of
// every pipeline that LLVM's LTO code builds. The code generator's pass manager
// has no instrumentation, so the linker redirects its calls to LLVM's timers.
#include "daemon/worker/bridge/internal.hpp"
#include "daemon/worker/meter.h"

#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Pass.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

using namespace llvm;
using ltod::toSpan;

namespace {

const Function *functionOf(const Any &unit) {
  if (const auto *function = any_cast<const Function *>(&unit))
    return *function;
  if (const auto *loop = any_cast<const Loop *>(&unit))
    return (*loop)->getHeader()->getParent();
  if (const auto *component = any_cast<const LazyCallGraph::SCC *>(&unit))
    return &(*component)->begin()->getFunction();
  return nullptr;
}

// Lives as long as one run of the optimizer.
class Pipeline {
public:
  Pipeline() { meter_stage(STAGE_OPTIMIZE); }
  ~Pipeline() { meter_optimized(); }

  void enter(StringRef pass, const Function *function) {
    if (function != current)
      meter_function(toSpan(function ? function->getName() : ""));
    current = function;
    meter_pass(toSpan(pass));
  }

private:
  const Function *current = nullptr;
};

void instrument(PassBuilder &builder) {
  builder.getPassInstrumentationCallbacks()
      ->registerBeforeNonSkippedPassCallback(
          [pipeline = std::make_unique<Pipeline>()](StringRef pass,
                                                    const Any &unit) {
            pipeline->enter(pass, functionOf(unit));
          });
}

// Stands for a function's scope when LLVM's own profiler is off, so that its
// end is reported too.
char unprofiled;

// Of the passes that run on this module. Asking most of them takes a lock.
thread_local DenseMap<const Pass *, StringRef> names;

} // namespace

extern "C" {

__attribute__((visibility("default"))) PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ltod", LTOD_VERSION, instrument};
}

void *__real__ZN4llvm12getPassTimerEPNS_4PassE(Pass *pass);
void *__wrap__ZN4llvm12getPassTimerEPNS_4PassE(Pass *pass) {
  StringRef &name = names[pass];
  if (name.empty())
    name = pass->getPassName();
  meter_pass(toSpan(name));
  return __real__ZN4llvm12getPassTimerEPNS_4PassE(pass);
}

void *__real__ZN4llvm22timeTraceProfilerBeginENS_9StringRefES0_(StringRef,
                                                                StringRef);
void *
__wrap__ZN4llvm22timeTraceProfilerBeginENS_9StringRefES0_(StringRef scope,
                                                          StringRef detail) {
  void *entry =
      __real__ZN4llvm22timeTraceProfilerBeginENS_9StringRefES0_(scope, detail);
  if (scope == "OptModule")
    names.clear();
  if (scope != "OptFunction")
    return entry;
  meter_stage(STAGE_CODEGEN);
  meter_function(toSpan(detail));
  return entry ? entry : &unprofiled;
}

void __real__ZN4llvm20timeTraceProfilerEndEPNS_22TimeTraceProfilerEntryE(
    void *entry);
void __wrap__ZN4llvm20timeTraceProfilerEndEPNS_22TimeTraceProfilerEntryE(
    void *entry) {
  if (entry == &unprofiled)
    meter_function({});
  else
    __real__ZN4llvm20timeTraceProfilerEndEPNS_22TimeTraceProfilerEntryE(entry);
}
}
