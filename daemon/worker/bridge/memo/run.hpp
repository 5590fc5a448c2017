// One run of a pipeline on a function, watched so that its result can be
// written down, and the replay of such a result. For C++.
//
//   result  = names meanings[32] changed groups definitions body order
//   effects = variables variable* (global attributes-or-alignment)* 0 profile
//
// The effects open the definitions. An empty body stands for the key's.
#pragma once

#include "daemon/worker/bridge/memo/key.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/ValueHandle.h>

namespace llvm {
class DiagnosticInfo;
} // namespace llvm

namespace ltod {

class Recording {
public:
  // Notes the state of the module, and hides from the passes what `key` omits.
  // They will number new atom groups from `first_new_group`.
  Recording(FunctionWriter &writer, FunctionKey &key, llvm::Function &function,
            uint64_t first_new_group);
  Recording(const Recording &) = delete;
  Recording &operator=(const Recording &) = delete;
  ~Recording();

  void on_lookup(llvm::StringRef name);
  void on_diagnostic(const llvm::DiagnosticInfo &diagnostic);

  // Writes the result, and removes all that the passes left behind and that
  // install_result would not. Fails without touching the function.
  bool finish(Bytes &out, span key_body, bool changed);

private:
  // What passes may change about a global.
  struct Before {
    llvm::GlobalObject *global;
    llvm::AttributeList attributes;
    llvm::MaybeAlign alignment;
  };

  void watch(llvm::GlobalValue *global);
  void pin(llvm::Constant *constant);
  bool is_intact() const;
  bool collect_new_globals();
  void write_effects();
  void remove_leftovers();

  FunctionWriter &writer_;
  FunctionKey &key_;
  llvm::Function &function_;
  llvm::Module &module_;
  uint64_t first_new_group_;
  uint32_t name_counter_;
  bool has_diagnostic_ = false;

  llvm::SmallVector<Before, 16> before_;
  llvm::SmallVector<llvm::WeakVH, 16> pins_;
  llvm::SmallVector<llvm::WeakVH, 0> block_addresses_;
  llvm::SmallVector<llvm::WeakTrackingVH, 4> indirect_calls_;
  llvm::WeakVH last_function_, last_variable_;
  bool had_variables_;
  llvm::SmallVector<llvm::Function *, 4> new_functions_;
  llvm::SmallVector<llvm::GlobalVariable *, 2> new_variables_;

  llvm::StringSet<> looked_up_;
  Bytes names_, meanings_;
};

llvm::CallBase *as_direct_call(llvm::Value *value); // Accepts null.

// As bridge_function_accepts.
bool result_is_accepted(FunctionKey &key, span result, digest *meanings);

// Returns whether the passes reported a change.
bool install_result(llvm::Function &function, const Entities &entities,
                    span result, uint64_t first_new_group);

} // namespace ltod
