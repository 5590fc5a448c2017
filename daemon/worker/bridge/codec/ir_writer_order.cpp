// FunctionWriter's account of the lists that LLVM keeps beside a body. Passes
// walk them, so their order shows in the output.
#include "daemon/worker/bridge/codec/ir_writer.hpp"
#include "daemon/worker/bridge/internals/function_state.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include <numeric>

using namespace llvm;

namespace ltod {
namespace {

using Keys = SmallVector<uint64_t, 16>;

uint64_t key_of(const Instruction &user, const Use &use) {
  return (uint64_t{internals::positionOf(user)} << 32) |
         static_cast<uint64_t>(&use - user.op_begin());
}

bool is_in(const Value *value, const Function *function) {
  const auto *instruction = dyn_cast<Instruction>(value);
  return instruction && instruction->getParent() &&
         instruction->getFunction() == function;
}

} // namespace

// Writes the positions of `keys` from the greatest key to the least.
void FunctionWriter::ranking(Bytes &out, ArrayRef<uint64_t> keys) {
  SmallVector<unsigned, 16> positions(keys.size());
  std::iota(positions.begin(), positions.end(), 0);
  sort(positions, [&](unsigned a, unsigned b) { return keys[a] > keys[b]; });
  unsigned last = 0;
  for (unsigned position : positions) {
    out.number(distance_between(last, position));
    last = position;
  }
}

// A list that was filled in the order of its keys starts with the last of them.
// Lists have rising numbers, from one.
void FunctionWriter::list_order(unsigned number, ArrayRef<uint64_t> keys) {
  if (is_sorted(keys, std::greater()))
    return;
  order_.number(number - last_listed_);
  last_listed_ = number;
  ranking(order_, keys);
}

void FunctionWriter::end_lists() {
  order_.number(0);
  last_listed_ = 0;
}

// The numbers count arguments, then blocks, then instructions.
void FunctionWriter::use_orders(Function &function) {
  unsigned number = 0;
  auto add = [&](Value &value) {
    number++;
    if (value.use_empty() || value.hasOneUse())
      return;
    Keys keys;
    for (Use &use : value.uses())
      if (auto *user = dyn_cast<Instruction>(use.getUser()))
        keys.push_back(key_of(*user, use));
    list_order(number, keys);
  };
  for_each(function.args(), add);
  for_each(function, add);
  for_each(instructions(function), add);
  end_lists();
}

void FunctionWriter::constant_orders(size_t &budget) {
  for (unsigned reference = 1; reference < use_counts_.size(); reference++) {
    if (use_counts_[reference] < 2)
      continue;
    Value *constant = entities_.constants[reference - 1];
    Keys keys;
    for (Use &use : constant->uses()) {
      if (!budget)
        return refuse();
      budget--;
      if (is_in(use.getUser(), function_))
        keys.push_back(key_of(*cast<Instruction>(use.getUser()), use));
      // Calls of a function are not in its count.
      if (keys.size() == use_counts_[reference] && !isa<Function>(constant))
        break;
    }
    list_order(reference, keys);
  }
  end_lists();
}

void FunctionWriter::block_order() {
  Keys keys(function_->getMaxBlockNumber(), UINT64_MAX);
  for (BasicBlock &block : *function_)
    keys[keys.size() - 1 - block.getNumber()] = position_of(block);
  erase(keys, UINT64_MAX);
  list_order(1, keys);
  end_lists();
}

// A list has the number of its first record.
void FunctionWriter::record_orders() {
  SmallDenseMap<const DbgVariableRecord *, unsigned, 64> numbers;
  SmallMapVector<Metadata *, std::pair<unsigned, unsigned>, 32> places;
  for (auto [index, record] : enumerate(records_))
    if (isa_and_present<LocalAsMetadata, DIArgList>(record->getRawLocation())) {
      numbers[record] = index + 1;
      places.try_emplace(record->getRawLocation(), index + 1, 0)
          .first->second.second++;
    }
  for (auto [place, found] : places) {
    auto [first, count] = found;
    if (count < 2)
      continue;
    Keys keys;
    for (DbgVariableRecord *user : records_of(*place))
      if (unsigned number = numbers.lookup(user))
        keys.push_back(number);
    list_order(first, keys);
  }
  end_lists();
}

std::optional<uint64_t> FunctionWriter::affected(Value &value) const {
  auto tagged = [](AffectedTag tag, uint64_t number) {
    return (number << AFFECTED_TAG_BITS) | tag;
  };
  if (is_in(&value, function_))
    return tagged(AFFECTED_INSTRUCTION,
                  internals::positionOf(cast<Instruction>(value)));
  if (auto *argument = dyn_cast<Argument>(&value);
      argument && argument->getParent() == function_)
    return tagged(AFFECTED_ARGUMENT, argument->getArgNo());
  if (unsigned reference = reference_of(&value))
    return tagged(AFFECTED_CONSTANT, reference - 1);
  return std::nullopt;
}

// Passes keep the cache up to date by themselves, and not always as a new scan
// would.
void FunctionWriter::assumptions(AssumptionCache &cache) {
  auto call = [&](Value *value) {
    if (!is_in(value, function_))
      return refuse();
    order_.number(internals::positionOf(*cast<Instruction>(value)) + 1);
  };
  for (Value *each : cache.assumptions())
    if (each)
      call(each);
  order_.number(0);

  SmallVector<std::pair<uint64_t, internals::Assumptions>, 8> all;
  internals::visitAffected(cache, [&](Value &value, auto list) {
    if (std::optional<uint64_t> number = affected(value))
      all.emplace_back(*number, list);
  });
  sort(all, less_first());
  for (auto [value, list] : all)
    for (const AssumptionCache::ResultElem &each : list)
      if (each.Assume) {
        call(each.Assume);
        order_.numbers(value, each.Index + 1);
      }
  order_.number(0);
}

void FunctionWriter::add_state(AssumptionCache *cache, size_t &budget) {
  constant_orders(budget);
  last_listed_ = 0;
  block_order();
  record_orders();
  bool is_scanned = cache && internals::isScanned(*cache);
  order_.number(is_scanned);
  if (is_scanned)
    assumptions(*cache);
}

SmallVector<DbgVariableRecord *> records_of(Metadata &place) {
  if (auto *list = dyn_cast<DIArgList>(&place))
    return list->getAllDbgVariableRecordUsers();
  return cast<ValueAsMetadata>(place).getAllDbgVariableRecordUsers();
}

} // namespace ltod
