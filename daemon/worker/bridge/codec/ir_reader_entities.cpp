// FunctionReader's making of types, attributes, constants and metadata.
#include "daemon/worker/bridge/codec/ir_reader.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace ltod {
namespace {

APInt read_integer(Cursor &in) {
  auto bits = static_cast<unsigned>(in.number());
  require(bits && bits <= IntegerType::MAX_INT_BITS);
  SmallVector<uint64_t, 2> words(APInt::getNumWords(bits));
  for (uint64_t &word : words)
    word = in.number();
  return {bits, words};
}

ConstantRange read_range(Cursor &in) {
  APInt lower = read_integer(in);
  APInt upper = read_integer(in);
  require(lower.getBitWidth() == upper.getBitWidth());
  return {lower, upper};
}

Attribute::AttrKind read_kind(Cursor &in,
                              bool (*has_form)(Attribute::AttrKind)) {
  uint64_t number = in.number();
  require(number < Attribute::EndAttrKinds);
  auto kind = static_cast<Attribute::AttrKind>(number);
  require(has_form(kind));
  return kind;
}

} // namespace

void malformed_result() {
  reportFatalInternalError("a stored function is malformed");
}

uint64_t Cursor::long_number() {
  const char *error = nullptr;
  uint64_t value = decodeULEB128AndInc(at_, end_, &error);
  require(!error);
  return value;
}

size_t Cursor::count() {
  uint64_t value = number();
  require(value <= static_cast<size_t>(end_ - at_));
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
    SaveAndRestore nested(depth_, depth_ + 1);
    require(depth_ <= 2 * MAX_DEPTH);
    table.emplace_back();
    T defined = define();
    table[reference - 1] = defined;
  }
  return checked(table, reference - 1);
}

Type *FunctionReader::type(Cursor &in) {
  return expect<Type>(
      resolve(entities_.types, in.number(), [&] { return define_type(); }));
}

Type *FunctionReader::define_type() {
  Cursor &in = definitions_;
  uint64_t number = in.number();
  require(number <= Type::ScalableVectorTyID);
  auto id = static_cast<Type::TypeID>(number);
  if (Type *primitive = Type::getPrimitiveType(context_, id))
    return primitive;
  uint64_t detail = in.number();
  if (id == Type::IntegerTyID) {
    require(detail && detail <= IntegerType::MAX_INT_BITS);
    return IntegerType::get(context_, detail);
  }
  if (id == Type::PointerTyID) {
    require(isUInt<24>(detail));
    return PointerType::get(context_, detail);
  }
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
  require(detail && isUInt<16>(detail) &&
          VectorType::isValidElementType(first));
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
    static constexpr std::array has_form = {
        Attribute::isEnumAttrKind, Attribute::isIntAttrKind,
        Attribute::isTypeAttrKind, Attribute::isConstantRangeAttrKind,
        Attribute::isConstantRangeListAttrKind};
    Attribute::AttrKind kind = read_kind(in, checked(has_form, form));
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
  sets.resize(std::max<size_t>(sets.size(), 2));
  return AttributeList::get(context_, sets[0], sets[1],
                            ArrayRef(sets).drop_front(2));
}

Value *FunctionReader::constant_at(uint64_t reference) {
  Value *found = resolve(entities_.constants, reference,
                         [&] { return define_constant(); });
  require(found || !reference);
  return found;
}

SmallVector<Constant *, 8> FunctionReader::constant_parts() {
  SmallVector<Constant *, 8> parts(definitions_.count());
  for (Constant *&part : parts)
    part = expect<Constant>(constant(definitions_));
  require(!parts.empty());
  return parts;
}

Constant *FunctionReader::define_aggregate(Type *result) {
  SmallVector<Constant *, 8> parts = constant_parts();
  for (auto [index, part] : enumerate(parts))
    require(part->getType() ==
            GetElementPtrInst::getTypeAtIndex(result, index));
  if (auto *array = dyn_cast<ArrayType>(result)) {
    require(parts.size() == array->getNumElements());
    return ConstantArray::get(array, parts);
  }
  if (auto *structure = dyn_cast<StructType>(result)) {
    require(parts.size() == structure->getNumElements());
    return ConstantStruct::get(structure, parts);
  }
  return ConstantVector::get(parts);
}

Constant *FunctionReader::define_data(Type *result) {
  require(isa<ArrayType, FixedVectorType>(result));
  Type *element = result->getContainedType(0);
  require(ConstantDataSequential::isElementTypeCompatible(element));
  StringRef data = definitions_.text();
  size_t count = data.size() / (element->getScalarSizeInBits() / CHAR_BIT);
  require(count);
  return result->isArrayTy() ? ConstantDataArray::getRaw(data, count, element)
                             : ConstantDataVector::getRaw(data, count, element);
}

Value *FunctionReader::define_constant() {
  Cursor &in = definitions_;
  uint64_t id = in.number();
  Type *result = type(in);
  switch (id) {
  case Value::ConstantIntVal: {
    APInt value = read_integer(in);
    require(result->isIntOrIntVectorTy(value.getBitWidth()));
    return ConstantInt::get(result, value);
  }
  case Value::ConstantFPVal: {
    APInt bits = read_integer(in);
    require(result->isFPOrFPVectorTy() &&
            result->getScalarSizeInBits() == bits.getBitWidth());
    return ConstantFP::get(
        result, APFloat(result->getScalarType()->getFltSemantics(), bits));
  }
  case Value::UndefValueVal:
    return UndefValue::get(result);
  case Value::PoisonValueVal:
    return PoisonValue::get(result);
  case Value::ConstantAggregateZeroVal:
  case Value::ConstantPointerNullVal:
  case Value::ConstantTokenNoneVal:
    require(result->isTokenTy() || result->isAggregateType() ||
            result->isVectorTy() || result->isPointerTy());
    return Constant::getNullValue(result);
  case Value::ConstantDataArrayVal:
  case Value::ConstantDataVectorVal:
    return define_data(result);
  case Value::ConstantArrayVal:
  case Value::ConstantStructVal:
  case Value::ConstantVectorVal:
    return define_aggregate(result);
  case Value::DSOLocalEquivalentVal:
    return DSOLocalEquivalent::get(
        expect<GlobalValue>(constant_parts().front()));
  case Value::NoCFIValueVal:
    return NoCFIValue::get(expect<GlobalValue>(constant_parts().front()));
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
  Constant *first = parts.front();
  if (Instruction::isCast(opcode)) {
    require(ConstantExpr::isSupportedCastOp(opcode) &&
            CastInst::castIsValid(static_cast<Instruction::CastOps>(opcode),
                                  first, result));
    return ConstantExpr::getCast(opcode, first, result);
  }
  if (Instruction::isBinaryOp(opcode)) {
    require(ConstantExpr::isSupportedBinOp(opcode) &&
            first->getType()->isIntOrIntVectorTy() &&
            first->getType() == checked(parts, 1)->getType());
    return ConstantExpr::get(opcode, first, parts[1], flags);
  }
  Type *source = type(in);
  require(
      first->getType()->isPtrOrPtrVectorTy() &&
      GetElementPtrInst::getIndexedType(source, ArrayRef(parts).drop_front()));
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
  auto *signature = expect<FunctionType>(type(in));
  auto *declared = expect<Function>(
      function_.getParent()->getOrInsertFunction(name, signature).getCallee());
  if (!declared->isIntrinsic()) {
    declared->setCallingConv(in.number() & CallingConv::MaxID);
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
    return ValueAsMetadata::get(expect<Constant>(constant(in)));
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
  Metadata *scope = expect<DILocalScope>(node(in));
  Metadata *inlined_at = node(in);
  require(!inlined_at || isa<DILocation>(inlined_at));
  if (is_distinct)
    return DILocation::getDistinct(context_, at_line, column, scope, inlined_at,
                                   flags & 1, group, flags >> 1);
  return DILocation::get(context_, at_line, column, scope, inlined_at,
                         flags & 1, group, flags >> 1);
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
