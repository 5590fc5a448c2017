// Gives a function the body that a FunctionWriter wrote as a result. For C++.
//
// Results are written by this very program and sealed in the store, so one that
// does not parse is a bug, and fatal.
#pragma once

#include "daemon/worker/bridge/memo/format.hpp"

namespace llvm {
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

  // Builds the body in a function that clear_body has emptied.
  void read_body();
  // Puts all use lists into the order that the result gives or implies.
  void read_order();

private:
  struct Head;
  struct LaterOperand {
    size_t user, index, value;
  };

  // definitions.cpp
  template <typename T, typename Define>
  T resolve(std::vector<T> &table, uint64_t reference, Define define);
  llvm::Type *type(Cursor &in);
  llvm::Type *define_type();
  llvm::AttributeSet define_set();
  llvm::AttributeList define_list();
  llvm::Value *constant_at(uint64_t reference);
  llvm::Value *define_constant();
  llvm::SmallVector<llvm::Constant *, 8> constant_parts();
  llvm::Constant *define_expression(llvm::Type *result);
  llvm::Function *define_function();
  llvm::Metadata *define_node();
  llvm::Metadata *define_tuple(bool is_distinct);
  llvm::Metadata *define_location(bool is_distinct);
  llvm::Metadata *define_block(unsigned kind);
  unsigned line();

  // reader.cpp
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
  void reorder(llvm::Value &value);

  llvm::Function &function_;
  llvm::LLVMContext &context_;
  Entities entities_;
  Cursor definitions_, body_, order_;
  uint64_t first_new_group_;

  std::vector<llvm::BasicBlock *> blocks_;
  std::vector<llvm::Instruction *> instructions_;
  std::vector<LaterOperand> later_;
  llvm::SmallVector<llvm::Value *, 16> operands_;
  size_t current_ = 0, current_block_ = 0;
};

// Deletes a body. Blocks whose address is taken leave the function but live on.
void clear_body(llvm::Function &function);

// Resets the state that LLVM keeps beside a body and that no key holds: the
// numbers of blocks, and the order in which constants and debug values list
// their users in this function.
void reset_hidden_state(llvm::Function &function);

// Returns table[index], which must exist.
template <typename Table> auto &checked(Table &table, uint64_t index) {
  if (index >= table.size())
    malformed_result();
  return table[index];
}

} // namespace ltod
