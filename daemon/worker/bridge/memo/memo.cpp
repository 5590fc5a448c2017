// Intercepts LLVM's function pass manager, and what its passes ask of a module.
// Instrumentation can only skip passes one by one and sees no look-ups, so the
// linker redirects these calls between LLVM's objects .
#include "daemon/worker/bridge/memo/memo.h"

#include "daemon/worker/bridge/memo/run.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CGSCCPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;
using namespace ltod;

// Declares LLVM's `symbol` as real_<name>, and opens the definition that takes
// its place. A member function's object is the first parameter.
#define INTERCEPT(Result, name, symbol, ...)                                   \
  Result real_##name(__VA_ARGS__) __asm__("__real_" symbol);                   \
  Result on_##name(__VA_ARGS__) __asm__("__wrap_" symbol);                     \
  Result on_##name(__VA_ARGS__)

namespace {

struct Session {
  bridge_function_hooks hooks;
  FunctionWriter writer;
  DenseMap<FunctionPassManager *, digest> pipelines;
  Bytes key_body, result;
  bool is_inside_pipeline = false;
  CGSCCUpdateResult *update = nullptr; // While the call graph is being walked.
};

thread_local std::unique_ptr<Session> session;
thread_local Recording *recording;

// Cached analyses are state that no key holds, and some point into the body.
void forget_analyses(Function &function, FunctionAnalysisManager &analyses) {
  analyses.invalidate(function, PreservedAnalyses::none());
  if (auto *assumptions =
          analyses.getCachedResult<AssumptionAnalysis>(function))
    assumptions->clear();
}

// The call graph walk goes round again when a call that it watches has become
// direct, which it could not see in a new body.
bool has_devirtualized_call(const Function &function) {
  return session->update &&
         any_of(session->update->IndirectVHs, [&](auto &entry) {
           CallBase *call = as_direct_call(entry.second);
           return call && call->getFunction() == &function;
         });
}

template <typename Pass> std::string text_of(Pass &pass) {
  std::string text;
  raw_string_ostream stream(text);
  pass.printPipeline(stream, [](StringRef name) { return name; });
  return text;
}

void note_lookup(StringRef name) {
  if (recording)
    recording->on_lookup(name);
}

} // namespace

struct bridge_function {
  FunctionPassManager &passes;
  Function &function;
  FunctionAnalysisManager &analyses;
  std::optional<FunctionKey> key = std::nullopt;
  uint64_t first_new_group = 0;
  std::optional<PreservedAnalyses> preserved = std::nullopt; // Set when done.
};

struct bridge_walk {
  Module &module;
  ModuleAnalysisManager &analyses;
  bool follows_calls;
  std::function<std::string()> text;
  std::function<PreservedAnalyses()> run;
  PreservedAnalyses preserved;
};

template <typename Adaptor>
static PreservedAnalyses run_walk(
    PreservedAnalyses (*real)(Adaptor &, Module &, ModuleAnalysisManager &),
    Adaptor &adaptor, Module &module, ModuleAnalysisManager &analyses) {
  if (!session)
    return real(adaptor, module, analyses);
  bridge_walk walk = {
      module, analyses,
      std::is_same_v<Adaptor, ModuleToPostOrderCGSCCPassAdaptor>,
      [&] { return text_of(adaptor); },
      [&] { return real(adaptor, module, analyses); }};
  session->hooks.on_walk(session->hooks.context, &walk);
  return std::move(walk.preserved);
}

INTERCEPT(PreservedAnalyses, walk_functions,
          "_ZN4llvm27ModuleToFunctionPassAdaptor3runERNS_6ModuleERNS_"
          "15AnalysisManagerIS1_JEEE",
          ModuleToFunctionPassAdaptor &adaptor, Module &module,
          ModuleAnalysisManager &analyses) {
  return run_walk(real_walk_functions, adaptor, module, analyses);
}

INTERCEPT(PreservedAnalyses, walk_calls,
          "_ZN4llvm33ModuleToPostOrderCGSCCPassAdaptor3runERNS_6ModuleERNS_"
          "15AnalysisManagerIS1_JEEE",
          ModuleToPostOrderCGSCCPassAdaptor &adaptor, Module &module,
          ModuleAnalysisManager &analyses) {
  return run_walk(real_walk_calls, adaptor, module, analyses);
}

INTERCEPT(PreservedAnalyses, run,
          "_ZN4llvm11PassManagerINS_8FunctionENS_15AnalysisManagerIS1_JEEEJEE3r"
          "unERS1_RS3_",
          FunctionPassManager &passes, Function &function,
          FunctionAnalysisManager &analyses) {
  if (!session || session->is_inside_pipeline)
    return real_run(passes, function, analyses);
  SaveAndRestore inside(session->is_inside_pipeline, true);
  bridge_function work = {passes, function, analyses};
  session->hooks.on_function(session->hooks.context, &work);
  return work.preserved ? std::move(*work.preserved)
                        : real_run(passes, function, analyses);
}

INTERCEPT(
    PreservedAnalyses, run_on_component,
    "_ZN4llvm26CGSCCToFunctionPassAdaptor3runERNS_13LazyCallGraph3SCCERNS_"
    "15AnalysisManagerIS2_JRS1_EEES5_RNS_17CGSCCUpdateResultE",
    CGSCCToFunctionPassAdaptor &adaptor, LazyCallGraph::SCC &component,
    CGSCCAnalysisManager &analyses, LazyCallGraph &graph,
    CGSCCUpdateResult &update) {
  if (!session)
    return real_run_on_component(adaptor, component, analyses, graph, update);
  SaveAndRestore walking(session->update, &update);
  return real_run_on_component(adaptor, component, analyses, graph, update);
}

INTERCEPT(GlobalValue *, get_named_value,
          "_ZNK4llvm6Module13getNamedValueENS_9StringRefE",
          const Module &module, StringRef name) {
  note_lookup(name);
  return real_get_named_value(module, name);
}

INTERCEPT(Function *, get_function,
          "_ZNK4llvm6Module11getFunctionENS_9StringRefE", const Module &module,
          StringRef name) {
  note_lookup(name);
  return real_get_function(module, name);
}

INTERCEPT(FunctionCallee, declare,
          "_ZN4llvm6Module19getOrInsertFunctionENS_9StringRefEPNS_"
          "12FunctionTypeE",
          Module &module, StringRef name, FunctionType *type) {
  note_lookup(name);
  return real_declare(module, name, type);
}

INTERCEPT(FunctionCallee, declare_with_attributes,
          "_ZN4llvm6Module19getOrInsertFunctionENS_9StringRefEPNS_"
          "12FunctionTypeENS_13AttributeListE",
          Module &module, StringRef name, FunctionType *type,
          AttributeList attributes) {
  note_lookup(name);
  return real_declare_with_attributes(module, name, type, attributes);
}

INTERCEPT(void, diagnose,
          "_ZN4llvm11LLVMContext8diagnoseERKNS_14DiagnosticInfoE",
          LLVMContext &context, const DiagnosticInfo &diagnostic) {
  if (recording)
    recording->on_diagnostic(diagnostic);
  real_diagnose(context, diagnostic);
}

void bridge_function_intercept(const bridge_function_hooks *hooks) {
  session.reset();
  if (!hooks)
    return;
  session = std::make_unique<Session>();
  session->hooks = *hooks;
}

bool bridge_walk_follows_calls(const bridge_walk *walk) {
  return walk->follows_calls;
}

bool bridge_walk_has_pass(const bridge_walk *walk, const char *name) {
  return StringRef(walk->text()).contains(name);
}

void bridge_walk_turn(bridge_walk *walk, double share) {
  Module::FunctionListType &list = walk->module.getFunctionList();
  std::vector<Function *> order(pointer_iterator(list.begin()),
                                pointer_iterator(list.end()));
  double left = share * walk->module.getInstructionCount();
  auto start = find_if(order, [&](Function *function) {
    left -= function->getInstructionCount();
    return left < 0;
  });
  std::reverse(order.begin(), start);
  std::reverse(start, order.end());
  for (Function *function : order)
    list.splice(list.end(), list, function->getIterator());
  // The call graph has its roots in the old order.
  PreservedAnalyses others = PreservedAnalyses::all();
  others.abandon<LazyCallGraphAnalysis>();
  walk->analyses.invalidate(walk->module, others);
}

void bridge_walk_run(bridge_walk *walk) {
  walk->preserved = walk->run();
}

bridge_pipeline bridge_function_pipeline(bridge_function *function) {
  auto [entry, is_new] = session->pipelines.try_emplace(&function->passes);
  if (is_new) {
    std::string text = text_of(function->passes);
    entry->second = digest_of(span_of(text.data(), text.size()));
  }
  return {entry->second, function->passes.Passes.size()};
}

bool bridge_function_describe(bridge_function *function,
                              bridge_description *out) {
  Function &target = function->function;
  // A file of remarks must hear from every pass.
  if (target.getContext().getLLVMRemarkStreamer() ||
      has_devirtualized_call(target))
    return false;
  forget_analyses(target, function->analyses);
  std::optional<Encoding> key =
      function->key.emplace(session->writer, target, function->analyses)
          .describe();
  if (!key)
    return false;
  // Taking a group is the only way to learn which is next.
  function->first_new_group =
      target.getContext().incNextDILocationAtomGroup() + 1;
  session->key_body.clear();
  session->key_body.raw(key->body);
  *out = {key->definitions, session->key_body.view(), key->order,
          session->writer.instruction_count()};
  return true;
}

span bridge_function_record(bridge_function *function) {
  Function &target = function->function;
  Recording watcher(session->writer, *function->key, target,
                    function->first_new_group);
  {
    SaveAndRestore watching(recording, &watcher);
    function->preserved =
        real_run(function->passes, target, function->analyses);
  }
  forget_analyses(target, function->analyses);
  bool changed =
      !function->preserved->getChecker<LazyCallGraphAnalysis>().preserved();
  session->result.clear();
  if (!watcher.finish(session->result, session->key_body.view(), changed))
    return {};
  return session->result.view();
}

bool bridge_function_accepts(bridge_function *function, span result,
                             digest *meanings) {
  return result_is_accepted(*function->key, result, meanings);
}

void bridge_function_install(bridge_function *function, span result) {
  bool changed = install_result(function->function, session->writer.entities(),
                                result, function->first_new_group);
  function->preserved =
      changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

void bridge_function_skip(bridge_function *function) {
  function->preserved = PreservedAnalyses::all();
}
