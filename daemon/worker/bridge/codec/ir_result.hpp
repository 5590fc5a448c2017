// One run of a pipeline on a function, watched so that its result can be
// written down, and the replay of such a result.
//
//   result  = names meanings[32] constants definitions changed groups body
//   order effects = (constant has-outside-use)* functions function* variables
//             variable* (global attributes-or-alignment)* 0 profile
//
// The effects open the definitions. An empty body stands for the key's.
#pragma once

#include "daemon/worker/bridge/codec/ir_key.hpp"
#include "daemon/worker/bridge/internals/optimizer_calls.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/ValueHandle.h>

namespace ltod {

// It changes nothing that passes can see.
class Recording : public internals::PassListener {
public:
  // Passes will number new atom groups from `first_new_group`.
  Recording(FunctionWriter &writer, FunctionKey &key, uint64_t first_new_group);

  void onLookup(llvm::StringRef name) override;
  void onConstant(llvm::Constant &constant) override;
  void onDiagnostic(const llvm::DiagnosticInfo &diagnostic) override;

  // Fails if the passes have done what a result cannot hold.
  bool finish(Bytes &out, const Encoding &key, bool changed);

private:
  // What passes may change about a global.
  struct Before {
    llvm::GlobalObject *global;
    llvm::AttributeList attributes;
    llvm::MaybeAlign alignment;
  };

  struct Asked {
    llvm::WeakVH constant;
    bool has_outside_use;
  };

  void watch(llvm::GlobalValue *global);
  bool is_made_of_known(const llvm::Constant &constant) const;
  bool is_intact() const;
  bool collect_new_globals();
  void write_effects();

  FunctionWriter &writer_;
  FunctionKey &key_;
  llvm::Function &function_;
  llvm::Module &module_;
  uint64_t first_new_group_;
  bool has_diagnostic_ = false;

  llvm::SmallVector<Before, 16> before_;
  llvm::SmallVector<llvm::WeakVH, 16>
      known_; // Constants that passes can destroy.
  llvm::SmallVector<llvm::WeakTrackingVH, 4> indirect_calls_;
  llvm::WeakVH last_function_, last_variable_;
  bool had_variables_;
  llvm::SmallVector<llvm::Function *, 4> new_functions_;
  llvm::SmallVector<llvm::GlobalVariable *, 2> new_variables_;

  llvm::StringSet<> looked_up_;
  Bytes names_, meanings_;
  llvm::SmallVector<Asked, 4> asked_;
  llvm::SmallPtrSet<const llvm::Constant *, 8> seen_;
};

llvm::CallBase *as_direct_call(llvm::Value *value); // Accepts null.

// As bridge_function_accepts.
bool result_is_accepted(FunctionKey &key, span result, digest *difference);

// Returns whether the passes reported a change.
bool install_result(FunctionKey &key, span result, uint64_t first_new_group);

} // namespace ltod
