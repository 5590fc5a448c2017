// The encoding of one function, shared by its writer and its reader. For C++.
//
// Whatever the body refers to (a type, a constant, a node...) is an entity, and
// is numbered by first use within its kind. A reference is that number plus
// one, or zero for none. The first reference to an entity puts its definition
// into a stream of its own, so equal bodies have equal bytes whether or not
// their entities are known already. All numbers are LEB128.
//
//   body        = blocks taken-block* 0 instruction* (distance record)* 0
//   instruction = head type flags data operands operand* details attachments
//   order       = lists [lists lists lists assumptions]
//   lists       = (number rank*)* 0
//
// The lists are those that are out of their natural order: the uses of local
// values, then the uses of constants, the blocks by number, and the debug
// records of each value.
#pragma once

#include "common/base/span.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/Function.h>

#include <vector>

namespace ltod {

class Bytes {
public:
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7)
      data_.push_back(static_cast<uint8_t>(value | 0x80));
    data_.push_back(static_cast<uint8_t>(value));
  }
  template <typename... Values> void numbers(Values... values) {
    (number(static_cast<uint64_t>(values)), ...);
  }
  void raw(span bytes) { data_.append(bytes.data, bytes.data + bytes.size); }
  void block(span bytes) {
    number(bytes.size);
    raw(bytes);
  }
  void text(llvm::StringRef text) { block(span_of(text.data(), text.size())); }
  void assign(span bytes) { data_.assign(bytes.data, bytes.data + bytes.size); }
  void clear() { data_.clear(); }
  span view() const { return span_of(data_.data(), data_.size()); }

private:
  llvm::SmallVector<uint8_t, 0> data_;
};

[[noreturn]] void malformed_result();

inline void require(bool condition) {
  if (!condition)
    malformed_result();
}

// A signed distance, with the sign in its lowest bit.
inline uint64_t distance_between(size_t from, size_t to) {
  return to >= from ? uint64_t{to - from} * 2 : (uint64_t{from - to} * 2) - 1;
}

inline size_t moved_by(size_t from, uint64_t distance) {
  return distance & 1 ? from - ((distance + 1) / 2) : from + (distance / 2);
}

// Definitions recurse. A function with deeper ones has no encoding.
constexpr unsigned MAX_DEPTH = 500;

// Reads what Bytes wrote. Reading past the end calls malformed_result.
class Cursor {
public:
  explicit Cursor(span bytes) : at_(bytes.data), end_(at_ + bytes.size) {}

  uint64_t number() {
    return at_ != end_ && *at_ < 0x80 ? *at_++ : long_number();
  }
  // A number of things, each of which takes at least one of the bytes left.
  size_t count();
  bool at_end() const { return at_ == end_; }
  span block();
  llvm::StringRef text();

private:
  uint64_t long_number();
  const uint8_t *at_, *end_;
};

// The entities of a function, each kind in order of first use.
struct Entities {
  std::vector<llvm::Type *> types;
  std::vector<llvm::AttributeSet> attribute_sets;
  std::vector<llvm::AttributeList> attribute_lists;
  std::vector<llvm::Value *> constants; // Globals and inline assembly too.
  std::vector<llvm::Metadata *> nodes;
  std::vector<unsigned> lines;
  std::vector<uint64_t> atom_groups;
};

// The three streams of a body.
struct Encoding {
  span definitions;
  span body;
  span order;
};

// The low bits of an operand. Arguments, blocks and instructions are "local".
enum OperandTag : unsigned {
  OPERAND_EARLIER,  // The distance back to an instruction.
  OPERAND_LATER,    // The distance on to an instruction, then its type.
  OPERAND_CONSTANT, // A reference.
  OPERAND_BLOCK,    // The signed distance from the current block.
  OPERAND_ARGUMENT,
  OPERAND_METADATA,
};
constexpr unsigned OPERAND_TAG_BITS = 3;

// The low bits of an instruction's head. The rest is its opcode.
enum HeadFlag : unsigned { HAS_LOCATION = 1, HAS_ATTACHMENTS = 2 };
constexpr unsigned HEAD_FLAG_BITS = 2;

enum AttributeForm : unsigned {
  ATTRIBUTE_FLAG,
  ATTRIBUTE_NUMBER,
  ATTRIBUTE_TYPE,
  ATTRIBUTE_RANGE,
  ATTRIBUTE_RANGES,
  ATTRIBUTE_TEXT,
};

// The low bits of a value that an assumption is about.
enum AffectedTag : unsigned {
  AFFECTED_INSTRUCTION,
  AFFECTED_ARGUMENT,
  AFFECTED_CONSTANT,
};
constexpr unsigned AFFECTED_TAG_BITS = 2;

// Where a debug record finds its value.
enum PlaceForm : unsigned { PLACE_VALUE, PLACE_LIST, PLACE_NODE };

// A debug record starts with this, or with its location type plus one.
constexpr unsigned RECORD_LABEL = 0;

// The debug records that find their value there, the newest first.
llvm::SmallVector<llvm::DbgVariableRecord *> records_of(llvm::Metadata &place);

// Kinds up to this one have the same number in every context.
constexpr unsigned LAST_FIXED_KIND = llvm::LLVMContext::MD_implicit_ref;

} // namespace ltod
