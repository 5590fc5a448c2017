// Debian's LLVM expects Polly to be linked in. The worker leaves it out.
#include <llvm/Plugins/PassPlugin.h>

// NOLINTNEXTLINE(misc-use-internal-linkage): LLVM's LTO library calls it.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "none", "", [](llvm::PassBuilder &) {}};
}
