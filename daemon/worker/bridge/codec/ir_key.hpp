// Everything that a pipeline of function passes can learn, as bytes. For C++.
#pragma once

#include "daemon/worker/bridge/codec/ir_writer.hpp"

#include <llvm/IR/PassManager.h>

namespace llvm {
class GlobalsAAResult;
class ProfileSummaryInfo;
class TargetLibraryInfo;
} // namespace llvm

namespace ltod {

struct KeyLimits {
  size_t per_function, per_instruction;
};

class FunctionKey {
public:
  FunctionKey(FunctionWriter &writer, llvm::Function &function,
              llvm::FunctionAnalysisManager &analyses);

  // Fails if passes could depend on, or disturb, something that no key holds.
  // `cost_model` has the attributes from which the function's was made.
  std::optional<Encoding> describe(llvm::AttributeSet cost_model,
                                   KeyLimits limits);

  // Passes also look for globals by name, to call library functions that the
  // function does not call yet. The first says whether the answer can matter
  // beyond the key; the second writes what the module has under the name.
  bool depends_on(llvm::StringRef name) const;
  void describe_name(Bytes &out, llvm::StringRef name);

  // Finds a global without it counting as a pass's look-up.
  llvm::GlobalValue *find(llvm::StringRef name) const;

  // Whether anything that the key does not hold uses the constant, even a dead
  // one. Patterns that ask for a single use count those too.
  bool has_outside_use(const llvm::Constant &constant) const;

  llvm::Function &function() const { return function_; }
  llvm::FunctionAnalysisManager &analyses() const { return analyses_; }
  const Entities &entities() const { return writer_.entities(); }

private:
  bool add_globals(size_t &budget);
  template <typename Analysis> void add_tree_order();
  void add_function(llvm::Function &function);
  void add_name(const llvm::GlobalValue &global);
  void add_name_order();
  void add_module();
  void add_effects(Bytes &out, llvm::Function &callee);
  unsigned outside_uses(const llvm::Constant &constant) const;
  bool has_library_name(const llvm::GlobalValue &global) const;

  FunctionWriter &writer_;
  llvm::Function &function_;
  llvm::FunctionAnalysisManager &analyses_;
  const llvm::TargetLibraryInfo &library_;
  llvm::GlobalsAAResult *globals_analysis_;
  const llvm::ProfileSummaryInfo *profile_;
  // The variables whose every access GlobalsAA knows.
  llvm::SmallVector<llvm::GlobalValue *, 8> tracked_;
  // The globals that may become operands of scalar evolution.
  llvm::SmallVector<llvm::GlobalValue *, 16> addressed_;
};

} // namespace ltod
