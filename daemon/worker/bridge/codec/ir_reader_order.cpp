// FunctionReader's ordering of the lists that LLVM keeps beside a body.
#include "daemon/worker/bridge/codec/ir_reader.hpp"
#include "daemon/worker/bridge/internals/function_state.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ltod {

// Moves a use to the front of its value's list.
static void relink_use(Use &use) {
  use.set(use.get());
}

// `list` is in its natural order, and the result gives the position that each
// of its items is to have. `relink` moves one to the front.
template <typename T, typename Relink>
void FunctionReader::reorder(ArrayRef<T *> list, Relink relink) {
  SmallVector<T *, 16> wanted(list.size());
  size_t position = 0;
  for (T *item : list) {
    position = moved_by(position, order_.number());
    checked(wanted, position) = item;
  }
  require(!is_contained(wanted, nullptr));
  for (T *item : reverse(wanted))
    relink(*item);
}

// The uses in the new body come before all others.
void FunctionReader::reorder_uses(Value &value) {
  require(value.hasUseList());
  SmallVector<Use *, 16> uses;
  for (Use &use : value.uses()) {
    auto *user = dyn_cast<Instruction>(use.getUser());
    if (!user || user->getFunction() != &function_)
      break;
    uses.push_back(&use);
  }
  reorder<Use>(uses, relink_use);
}

void FunctionReader::each_list(function_ref<void(uint64_t)> read) {
  uint64_t number = 0;
  while (uint64_t step = order_.number()) {
    number += step;
    read(number - 1);
  }
}

void FunctionReader::use_orders() {
  for (Instruction *instruction : instructions_)
    for (Use &use : instruction->operands())
      if (use->hasUseList())
        relink_use(use);
  size_t arguments = function_.arg_size();
  each_list([&](uint64_t index) {
    if (index < arguments)
      reorder_uses(*function_.getArg(index));
    else if (index - arguments < blocks_.size())
      reorder_uses(*blocks_[index - arguments]);
    else
      reorder_uses(*checked(instructions_, index - arguments - blocks_.size()));
  });
}

void FunctionReader::read_assumptions(AssumptionCache &cache) {
  auto call = [&](uint64_t number) {
    return expect<AssumeInst>(checked(instructions_, number - 1));
  };
  auto affected = [&](uint64_t tagged) -> Value * {
    uint64_t index = tagged >> AFFECTED_TAG_BITS;
    switch (tagged & ((1U << AFFECTED_TAG_BITS) - 1)) {
    case AFFECTED_INSTRUCTION:
      return checked(instructions_, index);
    case AFFECTED_ARGUMENT:
      require(index < function_.arg_size());
      return function_.getArg(index);
    default:
      return checked(entities_.constants, index);
    }
  };
  SmallVector<Value *, 8> calls;
  while (uint64_t number = order_.number())
    calls.push_back(call(number));
  internals::setScanned(cache, calls);
  while (uint64_t number = order_.number()) {
    Value *value = affected(order_.number());
    internals::addAffected(cache, *value, *call(number), order_.number() - 1);
  }
}

void FunctionReader::read_state(AssumptionCache &assumptions) {
  each_list([&](uint64_t index) {
    reorder_uses(*checked(entities_.constants, index));
  });
  each_list([&](uint64_t) {
    unsigned number = 0;
    reorder<BasicBlock>(to_vector(reverse(blocks_)), [&](BasicBlock &block) {
      internals::setNumber(block, number++);
    });
  });
  each_list([&](uint64_t index) {
    Metadata *place = checked(records_, index)->getRawLocation();
    require(isa_and_present<LocalAsMetadata, DIArgList>(place));
    SmallVector<DbgVariableRecord *> users = records_of(*place);
    erase_if(users, [&](DbgVariableRecord *user) {
      return !user->getMarker() || user->getFunction() != &function_;
    });
    reorder<DbgVariableRecord>(
        users, [&](DbgVariableRecord &user) { user.setRawLocation(place); });
  });
  if (order_.number())
    read_assumptions(assumptions);
}

} // namespace ltod
