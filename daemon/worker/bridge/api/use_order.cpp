// Bitcode can hold the order of uses too, but LLVM takes far longer to write
// it.
#include "daemon/worker/bridge/api/placeholders.h"
#include "daemon/worker/bridge/internals/module_state.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace {

class UseOrder {
public:
  explicit UseOrder(const Module &module);
  void write(GArray *out) const;

private:
  void addValue(const Value &value);
  void addUser(const User &user);

  DenseMap<const User *, uint32_t>
      numbers; // From one; dead constants have none.
  std::vector<const Value *> values;
};

void UseOrder::addValue(const Value &value) {
  if (isa<Constant>(value) ? !value.use_empty() : value.hasNUsesOrMore(2))
    values.push_back(&value);
}

// And the constants that it is made of.
void UseOrder::addUser(const User &user) {
  numbers.try_emplace(&user, numbers.size() + 1);
  for (SmallVector<const User *> pending = {&user}; !pending.empty();) {
    const User &next = *pending.pop_back_val();
    addValue(next);
    for (const Value *operand : next.operands()) {
      const auto *constant = dyn_cast_or_null<Constant>(operand);
      if (constant && !isa<ConstantData, GlobalValue>(constant) &&
          numbers.try_emplace(constant, numbers.size() + 1).second)
        pending.push_back(constant);
    }
  }
}

UseOrder::UseOrder(const Module &module) {
  numbers.reserve(module.getInstructionCount());
  for (const GlobalValue &global : module.global_values())
    addUser(global);
  for (const Function &function : module) {
    if (function.empty())
      continue;
    for (const Argument &argument : function.args())
      addValue(argument);
    for (const BasicBlock &block : function) {
      addValue(block);
      for (const Instruction &instruction : block)
        addUser(instruction);
    }
  }
}

void UseOrder::write(GArray *out) const {
  SmallVector<uint32_t> words;
  for (const Value *value : values) {
    words = {UINT32_MAX};
    for (const Use &use : value->uses())
      words.append({numbers.lookup(use.getUser()), use.getOperandNo()});
    g_array_append_vals(out, words.data(), words.size());
  }
}

} // namespace

GBytes *bridge_describe_state(LLVMModuleRef module) {
  GArray *words = g_array_new(false, false, sizeof(uint32_t));
  uint32_t suffix = ltod::internals::lastNameSuffix(*unwrap(module));
  g_array_append_val(words, suffix);
  UseOrder(*unwrap(module)).write(words);
  size_t size = words->len * sizeof(uint32_t);
  return g_bytes_new_take(g_array_free(words, false), size);
}
