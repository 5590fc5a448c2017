// The private parts of a function and its analyses that the IR codec needs.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Analysis/TargetLibraryInfo.h>

namespace ltod::internals {

// The field that LLVM compares to order two instructions of a block. Any rising
// numbers will do there.
unsigned positionOf(const llvm::Instruction &instruction);
void setPosition(llvm::Instruction &instruction, unsigned position);

// Two raw fields hold all flags, alignments, orderings and predicates.
unsigned rawDataOf(const llvm::Instruction &instruction);
void setRawFields(llvm::Instruction &instruction, unsigned flags,
                  unsigned data);

void setNumber(llvm::BasicBlock &block, unsigned number);

// Goes by the name alone, whatever the type and the attributes.
bool hasLibraryName(const llvm::Function &function,
                    const llvm::TargetLibraryInfo &library);

// Asking an assumption cache anything makes it scan its function.
bool isScanned(const llvm::AssumptionCache &cache);
using Assumptions = llvm::ArrayRef<llvm::AssumptionCache::ResultElem>;
void visitAffected(const llvm::AssumptionCache &cache,
                   llvm::function_ref<void(llvm::Value &, Assumptions)> visit);
// These two fill a cache that has been cleared.
void setScanned(llvm::AssumptionCache &cache,
                llvm::ArrayRef<llvm::Value *> calls);
void addAffected(llvm::AssumptionCache &cache, llvm::Value &value,
                 llvm::Value &call, unsigned index);

// What GlobalsAA has found. It has no way to ask but alias queries.
bool tracksGlobal(const llvm::GlobalsAAResult &analysis,
                  const llvm::GlobalValue &global);
bool tracksPointee(const llvm::GlobalsAAResult &analysis,
                   const llvm::GlobalValue &global);
bool tracksAllocationIn(const llvm::GlobalsAAResult &analysis,
                        const llvm::Function &function);
bool knowsAccessesOf(llvm::GlobalsAAResult &analysis,
                     const llvm::Function &function);

} // namespace ltod::internals
