// Tells the profiler which pass of the optimizer runs on which function. The
// worker is its own pass plugin, which is how it reaches the PassBuilder of
// every pipeline that LLVM's LTO code builds.
#include "daemon/worker/bridge/api/config.hpp"
#include "daemon/worker/profiler/profiler.h"

#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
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
  Pipeline() { profiler_stage(STAGE_OPTIMIZE); }
  ~Pipeline() { profiler_optimized(); }

  void enter(StringRef pass, const Function *function) {
    if (function != current)
      profiler_function(toSpan(function ? function->getName() : ""));
    current = function;
    profiler_pass(toSpan(pass));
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

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ltod", LTOD_VERSION, instrument};
}
