// Writes a function as a key, and then what passes made of it as a result. For
// C++. ir_format.hpp gives the encoding.
//
// A key holds no name of a global, a local value or a type, and no absolute
// line or atom group: only which of them are equal, and the order of the
// groups. So two functions with one key have entities that match one for one,
// and a result that refers to them by number fits both.
#pragma once

#include "common/base/digest.h"
#include "daemon/worker/bridge/codec/ir_format.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>

#include <optional>

namespace llvm {
class AssumptionCache;
class CallBase;
class ConstantExpr;
class DbgRecord;
class DbgVariableRecord;
class DILocation;
} // namespace llvm

namespace ltod {

// It remembers digests by address, so it must not outlive one LLVMContext.
class FunctionWriter {
public:
  // Starts a key with the function's type, attributes and body. The globals
  // that it meets are only numbered, the function itself first.
  void begin_key(llvm::Function &function);

  // Adds a global's linkage, type, attributes and the like, but not its name.
  // A constant's initializer and an alias's target may add to globals().
  void add_global(llvm::GlobalValue &global);

  // Adds the orders that LLVM keeps beside the last body, which its optimizer
  // can see. Each use of a constant that it looks at is taken from `budget`.
  void add_state(llvm::AssumptionCache *cache, size_t &budget);

  // Further parts of the key go here, directly or through the calls below.
  Bytes &facts() { return definitions_; }
  void type(Bytes &out, llvm::Type *type);
  void attributes(Bytes &out, llvm::AttributeList list);
  void constant(Bytes &out, llvm::Value *value);
  void node(Bytes &out, llvm::Metadata *node);

  // Ends the key. Fails if the function holds something that has no encoding.
  std::optional<Encoding> finish_key();

  // Starts a result, in which the key's entities are known. Atom groups from
  // `first_new_group` on are written relative to it.
  void begin_result(uint64_t first_new_group);
  // Numbers a constant that the reader's user makes and adds in the same order.
  void add_constant(llvm::Value *value);
  void add_body(llvm::Function &function);
  // Fails if the body needs an entity that cannot be made from its definition.
  // Afterwards entities() are the key's again.
  std::optional<Encoding> finish_result();

  const Entities &entities() const { return entities_; }
  const std::vector<llvm::GlobalValue *> &globals() const { return globals_; }
  unsigned instruction_count() const { return instruction_count_; }

  // The reference to a constant, type or node, or zero if it has not been met.
  unsigned reference_of(const void *entity) const {
    return references_.lookup(entity);
  }

  // Whether all uses so far are plain calls that match the function's type.
  bool only_called(const llvm::Function &function) const {
    return !address_used_.contains(&function);
  }

  bool calls_itself() const { return calls_itself_; }
  bool may_loop() const { return branches_back_ || calls_itself_; }
  // The functions whose results the body uses.
  const std::vector<llvm::Function *> &valued_callees() const {
    return valued_callees_;
  }
  unsigned position_of(const llvm::BasicBlock &block) const {
    return block_positions_[block.getNumber()];
  }

  // Functions outside the key that the last result declares by name.
  const std::vector<llvm::Function *> &declared() const { return declared_; }

  // The digest of a node that holds only text, integers and such nodes.
  std::optional<digest> plain_digest(const llvm::MDNode *node,
                                     unsigned depth = 0);
  // The digest of attributes, without the types that they name.
  const digest &set_digest(llvm::AttributeSet set);

private:
  template <typename T>
  bool refer(Bytes &out, const void *identity, std::vector<T> &table, T entity);
  void refuse() { failed_ = true; }
  void clear_streams();
  std::optional<Encoding> streams() const;

  // ir_writer_entities.cpp
  void define_type(llvm::Type *defined);
  void attribute_set(llvm::AttributeSet set);
  unsigned constant_operand(llvm::Value *value);
  void define_constant(llvm::Value *value);
  void define_expression(llvm::ConstantExpr &expression);
  void define_global(llvm::GlobalValue &global);
  void define_node(llvm::Metadata *defined);
  void define_tuple(llvm::MDNode &tuple);
  void define_location(llvm::DILocation &location);
  void define_debug_node(llvm::MDNode &defined);
  void line(unsigned line);
  void atom_group(uint64_t group);

  // ir_writer.cpp
  void number_locals(llvm::Function &function);
  void taken_blocks(llvm::Function &function);
  void instruction(llvm::Instruction &instruction);
  void operand(llvm::Value *value);
  void details(llvm::Instruction &instruction);
  void call_details(llvm::CallBase &call);
  void attachments(llvm::Instruction &instruction);
  void records(llvm::Function &function);
  void record(llvm::DbgRecord &record);
  void place(llvm::Metadata *place);

  // ir_writer_order.cpp
  static void ranking(Bytes &out, llvm::ArrayRef<uint64_t> keys);
  void list_order(unsigned number, llvm::ArrayRef<uint64_t> keys);
  void end_lists();
  void use_orders(llvm::Function &function);
  void constant_orders(size_t &budget);
  void block_order();
  void record_orders();
  void assumptions(llvm::AssumptionCache &cache);
  std::optional<uint64_t> affected(llvm::Value &value) const;

  Bytes definitions_, body_, order_;
  bool is_key_ = true;
  bool failed_ = false;
  bool calls_itself_ = false;
  bool branches_back_ = false;
  unsigned depth_ = 0; // Of nested definitions.

  Entities entities_;
  Entities key_entities_;
  llvm::DenseMap<const void *, unsigned> references_;
  llvm::DenseMap<uint64_t, unsigned> line_references_, group_references_;
  std::vector<llvm::GlobalValue *> globals_;
  std::vector<llvm::Function *> declared_;
  llvm::SmallPtrSet<const llvm::Value *, 16> address_used_;
  llvm::SmallVector<const llvm::Metadata *, 8> open_tuples_;
  uint64_t first_new_group_ = 0;

  llvm::Function *function_ = nullptr;
  std::vector<unsigned> block_positions_; // By LLVM's number of the block.
  unsigned instruction_count_ = 0;
  unsigned current_ = 0, current_block_ = 0;
  unsigned last_listed_ = 0;
  std::vector<unsigned> use_counts_; // Of constants, by reference.
  std::vector<llvm::DbgVariableRecord *> records_;
  std::vector<llvm::Function *> valued_callees_;

  llvm::DenseMap<const llvm::MDNode *, std::optional<digest>> node_digests_;
  llvm::DenseMap<llvm::AttributeSet, digest> set_digests_;
  llvm::DenseMap<const llvm::Value *, digest> data_digests_;
};

} // namespace ltod
