// The worker is its own pass plugin. That is how it reaches the PassBuilder of
// every pipeline that LLVM's LTO code builds.
#include <llvm/Plugins/PassPlugin.h>

using namespace llvm;

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ltod", LTOD_VERSION, [](PassBuilder &) {}};
}
