// Shows what LLVM's optimizer does, in more detail than its instrumentation.
#pragma once

#include <llvm/Analysis/CGSCCPassManager.h>
#include <llvm/IR/PassManager.h>

namespace ltod::internals {

using RunPasses = llvm::function_ref<llvm::PreservedAnalyses()>;

// A pass that takes a module's functions in turn.
struct Walk {
  llvm::Module &module;
  llvm::ModuleAnalysisManager &analyses;
  bool followsCalls;
  llvm::function_ref<std::string()> text;
  RunPasses run;
};

struct Pipeline {
  llvm::FunctionPassManager &passes;
  size_t passCount;
  llvm::Function &function;
  llvm::FunctionAnalysisManager &analyses;
  RunPasses run;
};

// Stands in for the pass managers.
struct PassHooks {
  virtual ~PassHooks() = default;
  virtual llvm::PreservedAnalyses onWalk(const Walk &walk) = 0;
  // Not called for the pipelines within another.
  virtual llvm::PreservedAnalyses onPipeline(const Pipeline &pipeline) = 0;
  virtual void onCostModel(const llvm::Function &function) = 0;

  // Set while a pipeline runs for the walk of the call graph.
  llvm::CGSCCUpdateResult *callGraphWalk = nullptr;
};

// Hears how passes reach beyond their function.
struct PassListener {
  virtual ~PassListener() = default;
  virtual void onLookup(llvm::StringRef name) = 0;
  virtual void onConstant(llvm::Constant &constant) = 0;
  virtual void onDiagnostic(const llvm::DiagnosticInfo &diagnostic) = 0;
};

// While these are null, LLVM works as if nothing were intercepted.
inline thread_local PassHooks *passHooks;
inline thread_local PassListener *passListener;

template <typename Pass> std::string textOf(Pass &pass) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  pass.printPipeline(stream, [](llvm::StringRef name) { return name; });
  return text;
}

} // namespace ltod::internals
