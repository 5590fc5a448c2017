// FunctionReader's making of types, attributes, constants and metadata.
#include "daemon/worker/bridge/memo/reader.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/LEB128.h>

using namespace llvm;

namespace ltod {
namespace {

APInt read_integer(Cursor &in) {
  auto bits = static_cast<unsigned>(in.number());
  if (!bits || bits > IntegerType::MAX_INT_BITS)
    malformed_result();
  SmallVector<uint64_t, 2> words(APInt::getNumWords(bits));
  for (uint64_t &word : words)
    word = in.number();
  return {bits, words};
}

ConstantRange read_range(Cursor &in) {
  APInt lower = read_integer(in);
  return {lower, read_integer(in)};
}

} // namespace

void malformed_result() {
  reportFatalInternalError("a stored function is malformed");
}

uint64_t Cursor::long_number() {
  const char *error = nullptr;
  uint64_t value = decodeULEB128AndInc(at_, end_, &error);
  if (error)
    malformed_result();
  return value;
}

size_t Cursor::count() {
  uint64_t value = number();
  if (value > static_cast<size_t>(end_ - at_))
    malformed_result();
  return value;
}

span Cursor::block() {
  size_t size = count();
  at_ += size;
  return span_of(at_ - size, size);
}

StringRef Cursor::text() {
  span bytes = block();
  return {reinterpret_cast<const char *>(bytes.data), bytes.size};
}

// An entity takes its number before its parts do.
template <typename T, typename Define>
T FunctionReader::resolve(std::vector<T> &table, uint64_t reference,
                          Define define) {
  if (!reference)
    return T();
  if (reference == table.size() + 1) {
    table.emplace_back();
    T defined = define();
    table[reference - 1] = defined;
  }
  return checked(table, reference - 1);
}

Type *FunctionReader::type(Cursor &in) {
  return resolve(entities_.types, in.number(), [&] { return define_type(); });
}

Type *FunctionReader::define_type() {
  Cursor &in = definitions_;
  auto id = static_cast<Type::TypeID>(in.number());
  if (Type *primitive = Type::getPrimitiveType(context_, id))
    return primitive;
  uint64_t detail = in.number();
  if (id == Type::IntegerTyID)
    return IntegerType::get(context_, detail);
  if (id == Type::PointerTyID)
    return PointerType::get(context_, detail);
  SmallVector<Type *, 8> parts(in.count());
  for (Type *&part : parts)
    part = type(in);
  if (id == Type::StructTyID)
    return StructType::get(context_, parts, detail);
  Type *first = checked(parts, 0);
  if (id == Type::FunctionTyID)
    return FunctionType::get(first, ArrayRef(parts).drop_front(), detail);
  if (id == Type::ArrayTyID)
    return ArrayType::get(first, detail);
  return VectorType::get(first, detail, id == Type::ScalableVectorTyID);
}

AttributeSet FunctionReader::define_set() {
  Cursor &in = definitions_;
  SmallVector<Attribute, 16> all;
  SmallVector<Attribute::AttrKind, 2> typed;
  for (size_t left = in.count(); left; left--) {
    uint64_t form = in.number();
    if (form == ATTRIBUTE_TEXT) {
      StringRef name = in.text();
      all.push_back(Attribute::get(context_, name, in.text()));
      continue;
    }
    auto kind = static_cast<Attribute::AttrKind>(in.number());
    if (form == ATTRIBUTE_TYPE) {
      typed.push_back(kind);
    } else if (form == ATTRIBUTE_RANGE) {
      all.push_back(Attribute::get(context_, kind, read_range(in)));
    } else if (form == ATTRIBUTE_RANGES) {
      SmallVector<ConstantRange, 2> ranges;
      for (size_t count = in.count(); count; count--)
        ranges.push_back(read_range(in));
      all.push_back(Attribute::get(context_, kind, ranges));
    } else {
      uint64_t value = form == ATTRIBUTE_NUMBER ? in.number() : 0;
      all.push_back(Attribute::get(context_, kind, value));
    }
  }
  for (Attribute::AttrKind kind : typed)
    all.push_back(Attribute::get(context_, kind, type(in)));
  return AttributeSet::get(context_, all);
}

AttributeList FunctionReader::attributes(Cursor &in) {
  return resolve(entities_.attribute_lists, in.number(),
                 [&] { return define_list(); });
}

AttributeList FunctionReader::define_list() {
  SmallVector<AttributeSet, 8> sets(definitions_.count());
  for (AttributeSet &set : sets)
    set = resolve(entities_.attribute_sets, definitions_.number(),
                  [&] { return define_set(); });
  return AttributeList::getImpl(context_, sets);
}

Value *FunctionReader::constant_at(uint64_t reference) {
  return resolve(entities_.constants, reference,
                 [&] { return define_constant(); });
}

SmallVector<Constant *, 8> FunctionReader::constant_parts() {
  SmallVector<Constant *, 8> parts(definitions_.count());
  for (Constant *&part : parts)
    part = cast<Constant>(constant(definitions_));
  return parts;
}

Value *FunctionReader::define_constant() {
  Cursor &in = definitions_;
  uint64_t id = in.number();
  Type *result = type(in);
  switch (id) {
  case Value::ConstantIntVal:
    return ConstantInt::get(result, read_integer(in));
  case Value::ConstantFPVal:
    return ConstantFP::get(
        result,
        APFloat(result->getScalarType()->getFltSemantics(), read_integer(in)));
  case Value::UndefValueVal:
    return UndefValue::get(result);
  case Value::PoisonValueVal:
    return PoisonValue::get(result);
  case Value::ConstantAggregateZeroVal:
  case Value::ConstantPointerNullVal:
  case Value::ConstantTokenNoneVal:
    return Constant::getNullValue(result);
  case Value::ConstantDataArrayVal:
  case Value::ConstantDataVectorVal:
    return ConstantDataSequential::getImpl(in.text(), result);
  case Value::ConstantArrayVal:
    return ConstantArray::get(cast<ArrayType>(result), constant_parts());
  case Value::ConstantStructVal:
    return ConstantStruct::get(cast<StructType>(result), constant_parts());
  case Value::ConstantVectorVal:
    return ConstantVector::get(constant_parts());
  case Value::DSOLocalEquivalentVal:
    return DSOLocalEquivalent::get(cast<GlobalValue>(constant_parts().front()));
  case Value::NoCFIValueVal:
    return NoCFIValue::get(cast<GlobalValue>(constant_parts().front()));
  case Value::ConstantExprVal:
    return define_expression(result);
  case Value::FunctionVal:
    return define_function();
  default:
    malformed_result();
  }
}

Constant *FunctionReader::define_expression(Type *result) {
  Cursor &in = definitions_;
  auto opcode = static_cast<unsigned>(in.number());
  auto flags = static_cast<unsigned>(in.number());
  SmallVector<Constant *, 8> parts = constant_parts();
  Constant *first = checked(parts, 0);
  if (Instruction::isCast(opcode))
    return ConstantExpr::getCast(opcode, first, result);
  if (Instruction::isBinaryOp(opcode))
    return ConstantExpr::get(opcode, first, checked(parts, 1), flags);
  Type *source = type(in);
  std::optional<ConstantRange> range;
  if (in.number())
    range = read_range(in);
  return ConstantExpr::getGetElementPtr(source, first,
                                        ArrayRef(parts).drop_front(),
                                        GEPNoWrapFlags::fromRaw(flags), range);
}

Function *FunctionReader::define_function() {
  Cursor &in = definitions_;
  StringRef name = in.text();
  auto *signature = cast<FunctionType>(type(in));
  auto *declared = cast<Function>(
      function_.getParent()->getOrInsertFunction(name, signature).getCallee());
  if (!declared->isIntrinsic()) {
    declared->setCallingConv(in.number());
    declared->setAttributes(attributes(in));
  }
  return declared;
}

Metadata *FunctionReader::node(Cursor &in) {
  return resolve(entities_.nodes, in.number(), [&] { return define_node(); });
}

Metadata *FunctionReader::define_node() {
  Cursor &in = definitions_;
  uint64_t head = in.number();
  bool is_distinct = head & 1;
  switch (head >> 1) {
  case Metadata::DILocationKind:
    return define_location(is_distinct);
  case Metadata::MDTupleKind:
    return define_tuple(is_distinct);
  case Metadata::DIExpressionKind: {
    SmallVector<uint64_t, 16> elements(in.count());
    for (uint64_t &element : elements)
      element = in.number();
    return DIExpression::get(context_, elements);
  }
  case Metadata::DILexicalBlockKind:
  case Metadata::DILexicalBlockFileKind:
    return define_block(head >> 1);
  case Metadata::MDStringKind:
    return MDString::get(context_, in.text());
  case Metadata::ConstantAsMetadataKind:
    return ValueAsMetadata::get(constant(in));
  default:
    malformed_result();
  }
}

Metadata *FunctionReader::define_tuple(bool is_distinct) {
  Cursor &in = definitions_;
  SmallVector<Metadata *, 8> parts(in.count());
  if (!is_distinct) {
    for (Metadata *&part : parts)
      part = node(in);
    return MDTuple::get(context_, parts);
  }
  // Its operands may refer to it.
  MDTuple *tuple = MDTuple::getDistinct(context_, parts);
  entities_.nodes.back() = tuple;
  for (unsigned i = 0; i < parts.size(); i++)
    tuple->replaceOperandWith(i, node(in));
  return tuple;
}

Metadata *FunctionReader::define_location(bool is_distinct) {
  Cursor &in = definitions_;
  unsigned at_line = line();
  auto column = static_cast<unsigned>(in.number());
  uint64_t flags = in.number();
  uint64_t group = in.number();
  size_t known = entities_.atom_groups.size();
  if (group > known)
    group = first_new_group_ + (group - known - 1);
  else if (group)
    group = entities_.atom_groups[group - 1];
  Metadata *scope = node(in);
  Metadata *inlined_at = node(in);
  return DILocation::getImpl(
      context_, at_line, column, scope, inlined_at, flags & 1, group,
      flags >> 1, is_distinct ? Metadata::Distinct : Metadata::Uniqued);
}

Metadata *FunctionReader::define_block(unsigned kind) {
  Cursor &in = definitions_;
  Metadata *scope = node(in);
  Metadata *file = node(in);
  if (kind == Metadata::DILexicalBlockFileKind)
    return DILexicalBlockFile::get(context_, scope, file, in.number());
  unsigned at_line = line();
  return DILexicalBlock::get(context_, scope, file, at_line, in.number());
}

unsigned FunctionReader::line() {
  uint64_t reference = definitions_.number();
  return reference ? checked(entities_.lines, reference - 1) : 0;
}

} // namespace ltod
