#include "daemon/worker/bridge/internals/function_state.hpp"

#include <llvm/IR/Function.h>

using namespace llvm;
using namespace ltod;

unsigned internals::positionOf(const Instruction &instruction) {
  return instruction.Order;
}

void internals::setPosition(Instruction &instruction, unsigned position) {
  instruction.Order = position;
}

unsigned internals::rawDataOf(const Instruction &instruction) {
  return instruction.SubclassData;
}

void internals::setRawFields(Instruction &instruction, unsigned flags,
                             unsigned data) {
  instruction.SubclassOptionalData = flags;
  instruction.SubclassData = data;
}

void internals::setNumber(BasicBlock &block, unsigned number) {
  block.Number = number;
}

bool internals::hasLibraryName(const Function &function,
                               const TargetLibraryInfo &library) {
  LibFunc ignored = NotLibFunc;
  if (function.LibFuncCache == Function::UnknownLibFunc)
    library.getLibFunc(function, ignored);
  return function.LibFuncCache != NotLibFunc;
}

bool internals::isScanned(const AssumptionCache &cache) {
  return cache.Scanned;
}

void internals::visitAffected(const AssumptionCache &cache,
                              function_ref<void(Value &, Assumptions)> visit) {
  for (const auto &[value, assumptions] : cache.AffectedValues)
    visit(*static_cast<Value *>(value), assumptions);
}

void internals::setScanned(AssumptionCache &cache, ArrayRef<Value *> calls) {
  cache.Scanned = true;
  cache.AssumeHandles.assign(calls.begin(), calls.end());
}

void internals::addAffected(AssumptionCache &cache, Value &value, Value &call,
                            unsigned index) {
  cache.getOrInsertAffectedValues(&value).push_back({&call, index});
}

bool internals::tracksGlobal(const GlobalsAAResult &analysis,
                             const GlobalValue &global) {
  return analysis.NonAddressTakenGlobals.contains(&global);
}

bool internals::tracksPointee(const GlobalsAAResult &analysis,
                              const GlobalValue &global) {
  return analysis.IndirectGlobals.contains(&global);
}

bool internals::tracksAllocationIn(const GlobalsAAResult &analysis,
                                   const Function &function) {
  return any_of(analysis.AllocsForIndirectGlobals, [&](auto &entry) {
    const auto *call = dyn_cast<Instruction>(entry.first);
    return call && call->getFunction() == &function;
  });
}

bool internals::knowsAccessesOf(GlobalsAAResult &analysis,
                                const Function &function) {
  return !analysis.UnknownFunctionsWithLocalLinkage &&
         analysis.getFunctionInfo(&function);
}
