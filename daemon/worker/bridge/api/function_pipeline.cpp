#include "daemon/worker/bridge/api/function_pipeline.h"

#include "daemon/worker/bridge/codec/ir_result.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;
using namespace ltod;

struct bridge_function : internals::Pipeline {
  std::optional<FunctionKey> key = std::nullopt;
  uint64_t first_new_group = 0;
  std::optional<PreservedAnalyses> preserved = std::nullopt; // Set when done.
};

struct bridge_walk : internals::Walk {
  PreservedAnalyses preserved;
};

namespace {

struct Session : internals::PassHooks {
  PreservedAnalyses onWalk(const internals::Walk &walk) override {
    bridge_walk work = {walk};
    hooks.on_walk(hooks.context, &work);
    return std::move(work.preserved);
  }

  PreservedAnalyses onPipeline(const internals::Pipeline &pipeline) override {
    bridge_function work = {pipeline};
    hooks.on_function(hooks.context, &work);
    return work.preserved ? std::move(*work.preserved) : pipeline.run();
  }

  void onCostModel(const Function &function) override {
    cost_models[&function] = function.getAttributes().getFnAttrs();
  }

  bridge_function_hooks hooks = {};
  FunctionWriter writer;
  DenseMap<FunctionPassManager *, digest> pipelines;
  DenseMap<const Function *, AttributeSet> cost_models;
  Bytes key_body, key_order, result;
};

std::unique_ptr<Session> session;

// The call graph walk goes round again when a call that it watches has become
// direct, which it could not see in a new body.
bool has_devirtualized_call(const Function &function) {
  return session->callGraphWalk &&
         any_of(session->callGraphWalk->IndirectVHs, [&](auto &entry) {
           CallBase *call = as_direct_call(entry.second);
           return call && call->getFunction() == &function;
         });
}

} // namespace

void bridge_function_intercept(const bridge_function_hooks *hooks) {
  session = hooks ? std::make_unique<Session>() : nullptr;
  internals::passHooks = session.get();
  if (hooks)
    session->hooks = *hooks;
}

bool bridge_walk_follows_calls(const bridge_walk *walk) {
  return walk->followsCalls;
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
    std::string text = internals::textOf(function->passes);
    entry->second = digest_of(span_of(text.data(), text.size()));
  }
  return {entry->second, function->passCount};
}

bool bridge_function_describe(bridge_function *function,
                              const bridge_description_limits *limits,
                              bridge_description *out) {
  Function &target = function->function;
  // A file of remarks must hear from every pass.
  if (target.getContext().getLLVMRemarkStreamer() ||
      has_devirtualized_call(target))
    return false;
  function->analyses.getResult<TargetIRAnalysis>(target);
  std::optional<Encoding> key =
      function->key.emplace(session->writer, target, function->analyses)
          .describe(session->cost_models.lookup(&target),
                    {limits->per_function, limits->per_instruction});
  if (!key)
    return false;
  // Taking a group is the only way to learn which is next.
  function->first_new_group =
      target.getContext().incNextDILocationAtomGroup() + 1;
  session->key_body.assign(key->body);
  session->key_order.assign(key->order);
  *out = {key->definitions, session->key_body.view(), session->key_order.view(),
          session->writer.instruction_count()};
  return true;
}

span bridge_function_record(bridge_function *function) {
  Recording recording(session->writer, *function->key,
                      function->first_new_group);
  {
    SaveAndRestore<internals::PassListener *> listening(internals::passListener,
                                                        &recording);
    function->preserved = function->run();
  }
  bool changed =
      !function->preserved->getChecker<LazyCallGraphAnalysis>().preserved();
  session->result.clear();
  Encoding key = {{}, session->key_body.view(), session->key_order.view()};
  if (!recording.finish(session->result, key, changed))
    return {};
  return session->result.view();
}

bool bridge_function_accepts(bridge_function *function, span result,
                             digest *difference) {
  return result_is_accepted(*function->key, result, difference);
}

void bridge_function_install(bridge_function *function, span result) {
  function->preserved =
      install_result(*function->key, result, function->first_new_group)
          ? PreservedAnalyses::none()
          : PreservedAnalyses::all();
}

void bridge_function_skip(bridge_function *function) {
  function->preserved = PreservedAnalyses::all();
}
