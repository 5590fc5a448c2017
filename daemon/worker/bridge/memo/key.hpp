// Everything that a pipeline of function passes can learn, as bytes. For C++.
#pragma once

#include "daemon/worker/bridge/memo/writer.hpp"

#include <llvm/IR/PassManager.h>

namespace llvm {
class GlobalsAAResult;
class ProfileSummaryInfo;
class TargetLibraryInfo;
} // namespace llvm

namespace ltod {

class FunctionKey {
public:
  FunctionKey(FunctionWriter &writer, llvm::Function &function,
              llvm::FunctionAnalysisManager &analyses);

  // Fails if passes could depend on, or disturb, something that no key holds.
  // The function must have no cached analyses.
  std::optional<Encoding> describe();

  // Passes also look for globals by name, to call library functions that the
  // function does not call yet. The first says whether the answer can matter
  // beyond the key; the second writes what the module has under the name.
  bool depends_on(llvm::StringRef name) const;
  void describe_name(Bytes &out, llvm::StringRef name);

  // Finds a global without it counting as a pass's look-up.
  llvm::GlobalValue *find(llvm::StringRef name) const;

private:
  bool has_known_allocation() const;
  bool add_globals();
  void add_function(llvm::Function &function);
  void add_name(const llvm::GlobalValue &global);
  void add_name_order();
  void add_module();
  void add_effects(Bytes &out, llvm::Function &callee);
  unsigned outside_uses(const llvm::Constant &constant) const;
  bool has_library_name(const llvm::GlobalValue &global) const;

  FunctionWriter &writer_;
  llvm::Function &function_;
  const llvm::TargetLibraryInfo &library_;
  llvm::GlobalsAAResult *globals_analysis_;
  const llvm::ProfileSummaryInfo *profile_;
  // The variables whose every access GlobalsAA knows.
  llvm::SmallVector<llvm::GlobalValue *, 8> tracked_;
  // The globals that may become operands of scalar evolution.
  llvm::SmallVector<llvm::GlobalValue *, 16> addressed_;
};

} // namespace ltod
