// Adds to a function's own encoding what its passes see around it: the globals
// that it refers to, what GlobalsAA knows of them, and facts of the module.
#include "daemon/worker/bridge/codec/ir_key.hpp"

#include "daemon/worker/bridge/internals/function_state.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/EHPersonalities.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>

using namespace llvm;

namespace ltod {
namespace {

// Takes the size of a table out of `budget`, without walking more than that.
bool is_affordable(const Constant *table, size_t &budget) {
  SmallVector<const Constant *, 16> left = {table};
  while (!left.empty()) {
    const auto *aggregate = dyn_cast<ConstantAggregate>(left.pop_back_val());
    if (!aggregate)
      continue;
    if (aggregate->getNumOperands() > budget)
      return false;
    budget -= aggregate->getNumOperands();
    for (const Value *part : aggregate->operand_values())
      left.push_back(cast<Constant>(part));
  }
  return true;
}

template <typename Analysis>
auto *module_result(Function &function, FunctionAnalysisManager &analyses) {
  return analyses.getResult<ModuleAnalysisManagerFunctionProxy>(function)
      .getCachedResult<Analysis>(*function.getParent());
}

} // namespace

FunctionKey::FunctionKey(FunctionWriter &writer, Function &function,
                         FunctionAnalysisManager &analyses)
    : writer_(writer), function_(function), analyses_(analyses),
      library_(analyses.getResult<TargetLibraryAnalysis>(function)),
      globals_analysis_(module_result<GlobalsAA>(function, analyses)),
      profile_(module_result<ProfileSummaryAnalysis>(function, analyses)) {}

// An analysis that passes have updated has its children in an order of its own.
template <typename Analysis> void FunctionKey::add_tree_order() {
  auto *tree = analyses_.getCachedResult<Analysis>(function_);
  writer_.facts().number(tree != nullptr);
  if (!tree)
    return;
  for (SmallVector<const DomTreeNode *, 32> left = {tree->getRootNode()};
       !left.empty();)
    for (const DomTreeNode *child : left.pop_back_val()->children()) {
      writer_.facts().number(writer_.position_of(*child->getBlock()));
      left.push_back(child);
    }
}

std::optional<Encoding> FunctionKey::describe(AttributeSet cost_model,
                                              KeyLimits limits) {
  // GlobalsAA would forget an allocation with the old body. And passes ask
  // whether any function of the module uses guards.
  if ((globals_analysis_ &&
       internals::tracksAllocationIn(*globals_analysis_, function_)) ||
      find("llvm.experimental.guard"))
    return std::nullopt;
  tracked_.clear();
  addressed_.clear();
  writer_.begin_key(function_);
  size_t budget = limits.per_function +
                  (limits.per_instruction * writer_.instruction_count());
  if (!add_globals(budget))
    return std::nullopt;
  writer_.add_state(analyses_.getCachedResult<AssumptionAnalysis>(function_),
                    budget);
  add_tree_order<DominatorTreeAnalysis>();
  add_tree_order<PostDominatorTreeAnalysis>();
  writer_.facts().raw(span_of(&writer_.set_digest(cost_model), sizeof(digest)));
  for (Value *constant : writer_.entities().constants)
    if (isa<ConstantExpr>(constant))
      writer_.facts().number(has_outside_use(*cast<Constant>(constant)));
  for (GlobalValue *global : addressed_)
    if (!isa<Function>(global) || !writer_.only_called(*cast<Function>(global)))
      writer_.facts().number(has_outside_use(*global));
  add_name_order();
  for (BasicBlock &block : function_)
    if (block.hasAddressTaken())
      writer_.facts().number(outside_uses(*BlockAddress::lookup(&block)));
  // Only the definition that the program will run may tell what it returns.
  if (!function_.getReturnType()->isVoidTy())
    writer_.facts().number(function_.hasExactDefinition());
  if (function_.hasPersonalityFn())
    writer_.facts().numbers(
        classifyEHPersonality(function_.getPersonalityFn()));
  add_module();
  return writer_.finish_key();
}

bool FunctionKey::has_outside_use(const Constant &constant) const {
  return any_of(constant.users(), [&](const User *user) {
    if (const auto *instruction = dyn_cast<Instruction>(user))
      return !instruction->getParent() ||
             instruction->getFunction() != &function_;
    return isa<GlobalValue>(user) || !writer_.reference_of(user);
  });
}

// Functions come last, as only then is it known which of them are only called.
bool FunctionKey::add_globals(size_t &budget) {
  Bytes &out = writer_.facts();
  const std::vector<GlobalValue *> &globals = writer_.globals();
  for (size_t i = 0; i < globals.size(); i++) { // The list grows.
    GlobalValue *global = globals[i];
    add_name(*global);
    if (isa<Function>(global))
      continue;
    auto *variable = dyn_cast<GlobalVariable>(global);
    if (variable && variable->isConstant() && variable->hasInitializer() &&
        !is_affordable(variable->getInitializer(), budget))
      return false;
    writer_.add_global(*global);
    addressed_.push_back(global);
    bool is_tracked = globals_analysis_ &&
                      internals::tracksGlobal(*globals_analysis_, *global);
    out.numbers(is_tracked, is_tracked && internals::tracksPointee(
                                              *globals_analysis_, *global));
    if (is_tracked)
      tracked_.push_back(global);
  }
  for (size_t i = 0, count = globals.size(); i < count; i++) {
    auto *function = dyn_cast<Function>(globals[i]);
    if (!function)
      continue;
    // Eliding a coroutine's allocation reads the functions split from it.
    if (function->isIntrinsic() &&
        function->getName().starts_with("llvm.coro."))
      return false;
    add_function(*function);
  }
  return true;
}

// A callee is declared in one module, imported into the next and defined in the
// third. Leaving out what a call cannot tell lets all three share results.
void FunctionKey::add_function(Function &function) {
  Bytes &out = writer_.facts();
  bool is_opaque = writer_.only_called(function) && !has_library_name(function);
  out.number(is_opaque);
  if (is_opaque) {
    writer_.attributes(out, function.getAttributes());
    out.numbers(function.isInterposable(), function.hasExternalWeakLinkage());
  } else {
    writer_.add_global(function);
    addressed_.push_back(&function);
    out.number(globals_analysis_ &&
               internals::tracksGlobal(*globals_analysis_, function));
  }
  if (&function != &function_ || writer_.calls_itself() || !is_opaque)
    add_effects(out, function);
}

void FunctionKey::add_effects(Bytes &out, Function &callee) {
  // A loop that holds the only call to an internal function is not unrolled.
  out.number(callee.hasInternalLinkage() ? outside_uses(callee) : 2);

  MemoryEffects effects = callee.getMemoryEffects();
  if (globals_analysis_)
    effects &= globals_analysis_->getMemoryEffects(&callee);
  out.number(effects.toIntValue());

  if (tracked_.empty() ||
      !internals::knowsAccessesOf(*globals_analysis_, callee))
    return out.number(0);
  // A call without arguments gets the answer for the callee alone.
  CallInst *probe = CallInst::Create(&callee, ArrayRef<Value *>());
  AAResults no_others(library_);
  SimpleAAQueryInfo query(no_others);
  for (GlobalValue *variable : tracked_) {
    ModRefInfo access = globals_analysis_->getModRefInfo(
        probe, MemoryLocation::getBeforeOrAfter(variable), query);
    out.number(static_cast<unsigned>(access) + 1);
  }
  probe->deleteValue();
}

// Counts live uses outside the function, up to two.
unsigned FunctionKey::outside_uses(const Constant &constant) const {
  unsigned count = 0;
  for (const User *user : constant.users()) {
    if (const auto *instruction = dyn_cast<Instruction>(user))
      count += instruction->getFunction() != &function_;
    else
      count += isa<GlobalValue>(user) || cast<Constant>(user)->isConstantUsed();
    if (count == 2)
      break;
  }
  return count;
}

// Scalar evolution sorts globals by linkage, and then by name unless they are
// local. It sorts the results of calls by their callees.
void FunctionKey::add_name_order() {
  if (writer_.may_loop())
    for (Function *callee : writer_.valued_callees()) {
      writer_.facts().number(callee->getLinkage());
      addressed_.push_back(callee);
    }
  erase_if(addressed_,
           [](GlobalValue *global) { return global->hasLocalLinkage(); });
  sort(addressed_, [](GlobalValue *a, GlobalValue *b) {
    return a != b && a->getName() < b->getName();
  });
  for (GlobalValue *global : addressed_)
    writer_.facts().number(writer_.reference_of(global));
}

void FunctionKey::add_module() {
  Module &module = *function_.getParent();
  Bytes &out = writer_.facts();
  out.text(module.getDataLayoutStr());
  out.text(module.getTargetTriple().str());
  bool has_profile = profile_ && profile_->hasProfileSummary();
  out.number(has_profile);
  if (has_profile)
    out.numbers(profile_->getOrCompHotCountThreshold(),
                profile_->getOrCompColdCountThreshold());
  // Each import may repeat a node, and the count of them says nothing.
  for (const char *name : {"llvm.module.flags", "llvm.errno.tbaa"}) {
    if (NamedMDNode *list = module.getNamedMetadata(name)) {
      SmallPtrSet<MDNode *, 16> seen;
      for (MDNode *node : list->operands())
        if (seen.insert(node).second)
          writer_.node(out, node);
    }
    out.number(0);
  }
}

bool FunctionKey::has_library_name(const GlobalValue &global) const {
  const auto *function = dyn_cast<Function>(&global);
  return function && !function->isIntrinsic() &&
         internals::hasLibraryName(*function, library_);
}

// Passes know some external names beside the library's, such as stderr. None of
// them is mangled or promoted.
void FunctionKey::add_name(const GlobalValue &global) {
  Bytes &out = writer_.facts();
  const auto *function = dyn_cast<Function>(&global);
  Intrinsic::ID intrinsic = function ? function->getIntrinsicID() : 0;
  out.number(intrinsic);
  if (has_library_name(global))
    return out.text(global.getName());
  if (&global == &function_ || global.hasLocalLinkage() || intrinsic)
    return out.text("");
  StringRef name = global.getName();
  out.text(name.starts_with("_Z") || name.contains(".llvm.") ? "" : name);
}

GlobalValue *FunctionKey::find(StringRef name) const {
  return cast_if_present<GlobalValue>(
      function_.getParent()->getValueSymbolTable().lookup(name));
}

// An intrinsic is the same wherever it is declared, but GlobalsAA knows only
// those that were there when it ran.
bool FunctionKey::depends_on(StringRef name) const {
  if (name.starts_with("llvm."))
    return !tracked_.empty() &&
           (name.starts_with("llvm.mem") || name.starts_with("llvm.masked"));
  GlobalValue *global = find(name);
  return !global || !writer_.reference_of(global) || !has_library_name(*global);
}

void FunctionKey::describe_name(Bytes &out, StringRef name) {
  GlobalValue *global = find(name);
  auto *function = dyn_cast_if_present<Function>(global);
  out.numbers(global != nullptr, function != nullptr);
  if (!function)
    return;
  std::string text;
  raw_string_ostream stream(text);
  function->getFunctionType()->print(stream);
  out.text(text);
  out.numbers(writer_.reference_of(function), function->getCallingConv(),
              function->getLinkage(), function->isDeclaration(),
              function->getAttributes().getNumAttrSets());
  for (AttributeSet set : function->getAttributes())
    out.raw(span_of(&writer_.set_digest(set), sizeof(digest)));
  add_effects(out, *function);
}

} // namespace ltod
