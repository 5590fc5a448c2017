#include "daemon/worker/bridge/internals/optimizer_calls.hpp"

#include "common/base/intercept.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;
using namespace ltod::internals;

template <typename Adaptor>
static PreservedAnalyses
walk(PreservedAnalyses (*real)(Adaptor &, Module &, ModuleAnalysisManager &),
     Adaptor &adaptor, Module &module, ModuleAnalysisManager &analyses) {
  auto run = [&] { return real(adaptor, module, analyses); };
  if (!passHooks)
    return run();
  return passHooks->onWalk(
      {module, analyses,
       std::is_same_v<Adaptor, ModuleToPostOrderCGSCCPassAdaptor>,
       [&] { return textOf(adaptor); }, run});
}

INTERCEPT(PreservedAnalyses, walk_functions,
          ModuleToFunctionPassAdaptor &adaptor, Module &module,
          ModuleAnalysisManager &analyses) {
  return walk(real_walk_functions, adaptor, module, analyses);
}

INTERCEPT(PreservedAnalyses, walk_calls,
          ModuleToPostOrderCGSCCPassAdaptor &adaptor, Module &module,
          ModuleAnalysisManager &analyses) {
  return walk(real_walk_calls, adaptor, module, analyses);
}

INTERCEPT(PreservedAnalyses, run, FunctionPassManager &passes,
          Function &function, FunctionAnalysisManager &analyses) {
  static thread_local bool isInside;
  auto run = [&] { return real_run(passes, function, analyses); };
  if (!passHooks || isInside)
    return run();
  SaveAndRestore inside(isInside, true);
  return passHooks->onPipeline(
      {passes, passes.Passes.size(), function, analyses, run});
}

INTERCEPT(PreservedAnalyses, run_on_component,
          CGSCCToFunctionPassAdaptor &adaptor, LazyCallGraph::SCC &component,
          CGSCCAnalysisManager &analyses, LazyCallGraph &graph,
          CGSCCUpdateResult &update) {
  if (!passHooks)
    return real_run_on_component(adaptor, component, analyses, graph, update);
  SaveAndRestore walking(passHooks->callGraphWalk, &update);
  return real_run_on_component(adaptor, component, analyses, graph, update);
}

INTERCEPT(TargetTransformInfo, make_cost_model, TargetIRAnalysis &analysis,
          const Function &function, FunctionAnalysisManager &analyses) {
  if (passHooks)
    passHooks->onCostModel(function);
  return real_make_cost_model(analysis, function, analyses);
}

static void noteLookup(StringRef name) {
  if (passListener)
    passListener->onLookup(name);
}

INTERCEPT(GlobalValue *, get_named_value, const Module &module,
          StringRef name) {
  noteLookup(name);
  return real_get_named_value(module, name);
}

INTERCEPT(Function *, get_function, const Module &module, StringRef name) {
  noteLookup(name);
  return real_get_function(module, name);
}

INTERCEPT(FunctionCallee, declare, Module &module, StringRef name,
          FunctionType *type) {
  noteLookup(name);
  return real_declare(module, name, type);
}

INTERCEPT(FunctionCallee, declare_with_attributes, Module &module,
          StringRef name, FunctionType *type, AttributeList attributes) {
  noteLookup(name);
  return real_declare_with_attributes(module, name, type, attributes);
}

static Constant *noted(Constant *constant) {
  if (passListener && constant)
    passListener->onConstant(*constant);
  return constant;
}

INTERCEPT(Constant *, constant_address, Type *type, Constant *base,
          ArrayRef<Value *> indices, GEPNoWrapFlags flags,
          std::optional<ConstantRange> range, Type *onlyIfReduced) {
  return noted(real_constant_address(type, base, indices, flags,
                                     std::move(range), onlyIfReduced));
}

INTERCEPT(Constant *, constant_cast, unsigned opcode, Constant *value,
          Type *type, bool onlyIfReduced) {
  return noted(real_constant_cast(opcode, value, type, onlyIfReduced));
}

INTERCEPT(Constant *, constant_to_integer, Constant *value, Type *type,
          bool onlyIfReduced) {
  return noted(real_constant_to_integer(value, type, onlyIfReduced));
}

INTERCEPT(Constant *, constant_to_pointer, Constant *value, Type *type,
          bool onlyIfReduced) {
  return noted(real_constant_to_pointer(value, type, onlyIfReduced));
}

INTERCEPT(Constant *, constant_operation, unsigned opcode, Constant *left,
          Constant *right, unsigned flags, Type *onlyIfReduced) {
  return noted(
      real_constant_operation(opcode, left, right, flags, onlyIfReduced));
}

INTERCEPT(void, diagnose, LLVMContext &context,
          const DiagnosticInfo &diagnostic) {
  if (passListener)
    passListener->onDiagnostic(diagnostic);
  real_diagnose(context, diagnostic);
}
