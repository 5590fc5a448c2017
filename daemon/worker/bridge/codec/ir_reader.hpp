// Gives a function the body that a FunctionWriter wrote as a result. For C++.
//
// Results are written by this very program and sealed in the store, so one that
// does not parse is a bug, and fatal.
#pragma once

#include "daemon/worker/bridge/codec/ir_format.hpp"

namespace llvm {
class AssumptionCache;
class ConstantRange;
class DbgRecord;
} // namespace llvm

namespace ltod {

class FunctionReader {
public:
  // `entities` are those of the function's key.
  FunctionReader(llvm::Function &function, Entities entities,
                 const Encoding &result, uint64_t first_new_group);

  // Reads what the writer's user put before the body.
  Cursor &facts() { return definitions_; }
  llvm::AttributeList attributes(Cursor &in);
  llvm::Value *constant(Cursor &in) { return constant_at(in.number()); }
  llvm::Metadata *node(Cursor &in);
  void add_constant(llvm::Value *value) {
    entities_.constants.push_back(value);
  }

  // Gives the function the result's body, with its local use lists in order.
  void replace_body();
  // Reads what FunctionWriter::add_state wrote. `assumptions` must be empty.
  void read_state(llvm::AssumptionCache &assumptions);

private:
  struct Head;
  struct LaterOperand {
    size_t user, index, value;
  };

  // ir_reader_entities.cpp
  template <typename T, typename Define>
  T resolve(std::vector<T> &table, uint64_t reference, Define define);
  llvm::Type *type(Cursor &in);
  llvm::Type *define_type();
  llvm::AttributeSet define_set();
  llvm::AttributeList define_list();
  llvm::Value *constant_at(uint64_t reference);
  llvm::Value *define_constant();
  llvm::SmallVector<llvm::Constant *, 8> constant_parts();
  llvm::Constant *define_aggregate(llvm::Type *result);
  llvm::Constant *define_data(llvm::Type *result);
  llvm::Constant *define_expression(llvm::Type *result);
  llvm::Function *define_function();
  llvm::Metadata *define_node();
  llvm::Metadata *define_tuple(bool is_distinct);
  llvm::Metadata *define_location(bool is_distinct);
  llvm::Metadata *define_block(unsigned kind);
  unsigned line();

  // ir_reader.cpp
  void create_blocks();
  llvm::Instruction *instruction();
  llvm::Value *operand(size_t index);
  llvm::Instruction *create(const Head &head);
  llvm::Instruction *create_terminator(const Head &head);
  llvm::Instruction *create_memory_access(const Head &head);
  llvm::Instruction *create_call(const Head &head);
  void attachments(llvm::Instruction &instruction);
  llvm::DbgRecord *record();
  llvm::Metadata *place();
  llvm::Value *value_at(size_t index);

  // ir_reader_order.cpp
  template <typename T, typename Relink>
  void reorder(llvm::ArrayRef<T *> list, Relink relink);
  void reorder_uses(llvm::Value &value);
  void each_list(llvm::function_ref<void(uint64_t number)> read);
  void use_orders();
  void read_assumptions(llvm::AssumptionCache &cache);

  llvm::Function &function_;
  llvm::LLVMContext &context_;
  Entities entities_;
  Cursor definitions_, body_, order_;
  uint64_t first_new_group_;

  std::vector<llvm::BasicBlock *> blocks_;
  std::vector<llvm::Instruction *> instructions_;
  std::vector<llvm::DbgVariableRecord *> records_;
  std::vector<LaterOperand> later_;
  unsigned depth_ = 0; // Of nested definitions.
  llvm::SmallVector<llvm::Value *, 16> operands_;
  size_t current_ = 0, current_block_ = 0;
};

// Returns `entity`, which must be a T.
template <typename T, typename Entity> T *expect(Entity *entity) {
  require(llvm::isa_and_present<T>(entity));
  return llvm::cast<T>(entity);
}

// Returns table[index], which must exist.
template <typename Table> auto &checked(Table &table, uint64_t index) {
  require(index < table.size());
  return table[index];
}

} // namespace ltod
