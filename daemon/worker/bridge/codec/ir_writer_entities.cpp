// FunctionWriter's definitions of types, attributes, constants and metadata. A
// key needs only what tells two entities apart, whereas a result needs enough
// to make the entity again.
#include "daemon/worker/bridge/codec/ir_writer.hpp"

#include <llvm/IR/ConstantRangeList.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GlobalAlias.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace ltod {
namespace {

// A key holds longer data by its digest, which is computed once.
constexpr size_t MAX_INLINE_DATA = 256;

void write_digest(Bytes &out, const digest &value) {
  out.raw(span_of(value.bytes, sizeof value.bytes));
}

void write_integer(Bytes &out, const APInt &value) {
  out.number(value.getBitWidth());
  for (unsigned i = 0; i < value.getNumWords(); i++)
    out.number(value.getRawData()[i]);
}

void write_range(Bytes &out, const ConstantRange &range) {
  write_integer(out, range.getLower());
  write_integer(out, range.getUpper());
}

bool has_known_form(Attribute attribute) {
  return attribute.isEnumAttribute() || attribute.isIntAttribute() ||
         attribute.isTypeAttribute() || attribute.isStringAttribute() ||
         attribute.isConstantRangeAttribute() ||
         attribute.isConstantRangeListAttribute();
}

// Leaves out the types, which follow the set.
void write_attributes(Bytes &out, AttributeSet set) {
  out.number(set.getNumAttributes());
  for (Attribute attribute : set) {
    if (attribute.isStringAttribute()) {
      out.number(ATTRIBUTE_TEXT);
      out.text(attribute.getKindAsString());
      out.text(attribute.getValueAsString());
      continue;
    }
    Attribute::AttrKind kind = attribute.getKindAsEnum();
    if (attribute.isIntAttribute()) {
      out.numbers(ATTRIBUTE_NUMBER, kind, attribute.getValueAsInt());
    } else if (attribute.isConstantRangeAttribute()) {
      out.numbers(ATTRIBUTE_RANGE, kind);
      write_range(out, attribute.getValueAsConstantRange());
    } else if (attribute.isConstantRangeListAttribute()) {
      ArrayRef<ConstantRange> ranges = attribute.getValueAsConstantRangeList();
      out.numbers(ATTRIBUTE_RANGES, kind, ranges.size());
      for (const ConstantRange &range : ranges)
        write_range(out, range);
    } else {
      out.numbers(attribute.isTypeAttribute() ? ATTRIBUTE_TYPE : ATTRIBUTE_FLAG,
                  kind);
    }
  }
}

} // namespace

// Writes a reference, and returns whether the definition must follow.
template <typename T>
bool FunctionWriter::refer(Bytes &out, const void *identity,
                           std::vector<T> &table, T entity) {
  if (!identity) {
    out.number(0);
    return false;
  }
  auto [entry, is_new] = references_.try_emplace(identity, table.size() + 1);
  out.number(entry->second);
  if (!is_new)
    return false;
  table.push_back(entity);
  if (depth_ > MAX_DEPTH)
    refuse();
  return !failed_;
}

void FunctionWriter::type(Bytes &out, Type *type) {
  if (refer(out, type, entities_.types, type))
    define_type(type);
}

void FunctionWriter::define_type(Type *defined) {
  SaveAndRestore nested(depth_, depth_ + 1);
  Bytes &out = definitions_;
  out.number(defined->getTypeID());
  switch (defined->getTypeID()) {
  case Type::IntegerTyID:
    return out.number(defined->getIntegerBitWidth());
  case Type::PointerTyID:
    return out.number(defined->getPointerAddressSpace());
  case Type::ArrayTyID:
    out.number(defined->getArrayNumElements());
    break;
  case Type::FixedVectorTyID:
  case Type::ScalableVectorTyID:
    out.number(cast<VectorType>(defined)->getElementCount().getKnownMinValue());
    break;
  case Type::FunctionTyID:
    out.number(defined->isFunctionVarArg());
    break;
  case Type::StructTyID: {
    auto *structure = cast<StructType>(defined);
    out.number(structure->isPacked());
    if (is_key_)
      out.numbers(structure->isLiteral(), structure->isOpaque());
    else if (!structure->isLiteral())
      refuse();
    break;
  }
  default:
    if (!Type::getPrimitiveType(defined->getContext(), defined->getTypeID()))
      refuse();
    return;
  }
  out.number(defined->getNumContainedTypes());
  for (Type *part : defined->subtypes())
    type(out, part);
}

const digest &FunctionWriter::set_digest(AttributeSet set) {
  auto [entry, is_new] = set_digests_.try_emplace(set);
  if (is_new) {
    Bytes spelled;
    write_attributes(spelled, set);
    entry->second = digest_of(spelled.view());
  }
  return entry->second;
}

void FunctionWriter::attribute_set(AttributeSet set) {
  Bytes &out = definitions_;
  if (!refer(out, set.begin(), entities_.attribute_sets, set))
    return;
  if (is_key_)
    write_digest(out, set_digest(set));
  else
    write_attributes(out, set);
  for (Attribute attribute : set) {
    if (attribute.isStringAttribute())
      break; // These sort last.
    if (!has_known_form(attribute))
      refuse();
    if (attribute.isTypeAttribute())
      type(out, attribute.getValueAsType());
  }
}

void FunctionWriter::attributes(Bytes &out, AttributeList list) {
  if (!refer(out, list.getRawPointer(), entities_.attribute_lists, list))
    return;
  definitions_.number(list.getNumAttrSets());
  for (AttributeSet set : list)
    attribute_set(set);
}

void FunctionWriter::constant(Bytes &out, Value *value) {
  if (isa_and_present<Function>(value))
    address_used_.insert(value);
  if (refer(out, value, entities_.constants, value))
    define_constant(value);
}

unsigned FunctionWriter::constant_operand(Value *value) {
  auto [entry, is_new] =
      references_.try_emplace(value, entities_.constants.size() + 1);
  unsigned reference = entry->second;
  body_.number((uint64_t{reference} << OPERAND_TAG_BITS) | OPERAND_CONSTANT);
  if (is_new) {
    entities_.constants.push_back(value);
    define_constant(value);
  }
  return reference;
}

void FunctionWriter::define_constant(Value *value) {
  SaveAndRestore nested(depth_, depth_ + 1);
  Bytes &out = definitions_;
  out.number(value->getValueID());
  type(out, value->getType());
  if (auto *integer = dyn_cast<ConstantInt>(value)) {
    write_integer(out, integer->getValue());
  } else if (auto *global = dyn_cast<GlobalValue>(value)) {
    define_global(*global);
  } else if (auto *real = dyn_cast<ConstantFP>(value)) {
    write_integer(out, real->getValueAPF().bitcastToAPInt());
  } else if (auto *sequence = dyn_cast<ConstantDataSequential>(value)) {
    StringRef data = sequence->getRawDataValues();
    if (!is_key_ || data.size() <= MAX_INLINE_DATA)
      return out.text(data);
    auto [entry, is_new] = data_digests_.try_emplace(value);
    if (is_new)
      entry->second = digest_of(span_of(data.data(), data.size()));
    write_digest(out, entry->second);
  } else if (auto *expression = dyn_cast<ConstantExpr>(value)) {
    define_expression(*expression);
  } else if (isa<ConstantAggregate, DSOLocalEquivalent, NoCFIValue>(value)) {
    out.number(cast<User>(value)->getNumOperands());
    for (Value *part : cast<User>(value)->operand_values())
      constant(out, part);
  } else if (auto *code = dyn_cast<InlineAsm>(value); code && is_key_) {
    type(out, code->getFunctionType());
    out.text(code->getAsmString());
    out.text(code->getConstraintString());
    out.numbers(code->hasSideEffects(), code->isAlignStack(),
                code->getDialect(), code->canThrow());
  } else if (isa<BlockAddress>(value) && is_key_) {
    // The body lists the addresses of its own blocks. Others are opaque.
  } else if (!isa<UndefValue, ConstantAggregateZero, ConstantPointerNull,
                  ConstantTokenNone>(value)) {
    refuse();
  }
}

void FunctionWriter::define_expression(ConstantExpr &expression) {
  Bytes &out = definitions_;
  unsigned opcode = expression.getOpcode();
  out.numbers(opcode, expression.getRawSubclassOptionalData(),
              expression.getNumOperands());
  for (Value *part : expression.operand_values())
    constant(out, part);
  if (auto *address = dyn_cast<GEPOperator>(&expression)) {
    type(out, address->getSourceElementType());
    std::optional<ConstantRange> range = address->getInRange();
    out.number(range.has_value());
    if (range)
      write_range(out, *range);
  } else if (!Instruction::isCast(opcode) && !Instruction::isBinaryOp(opcode)) {
    refuse();
  }
}

void FunctionWriter::define_global(GlobalValue &global) {
  if (is_key_)
    return globals_.push_back(&global);
  auto *function = dyn_cast<Function>(&global);
  if (!function)
    return refuse();
  declared_.push_back(function);
  definitions_.text(function->getName());
  type(definitions_, function->getFunctionType());
  if (function->isIntrinsic())
    return;
  definitions_.number(function->getCallingConv());
  attributes(definitions_, function->getAttributes());
}

void FunctionWriter::add_global(GlobalValue &global) {
  Bytes &out = definitions_;
  type(out, global.getValueType());
  out.numbers(global.getLinkage(), global.getVisibility(),
              global.getUnnamedAddr(), global.getDLLStorageClass(),
              global.getThreadLocalMode(), global.isDSOLocal(),
              global.isDeclaration(), global.hasComdat(), global.isTagged());
  if (auto *alias = dyn_cast<GlobalAlias>(&global))
    return constant(out, alias->getAliasee());

  auto &object = cast<GlobalObject>(global);
  out.text(object.getSection());
  for (unsigned kind :
       {LLVMContext::MD_absolute_symbol, LLVMContext::MD_kcfi_type})
    node(out, object.getMetadata(kind));
  if (auto *function = dyn_cast<Function>(&object)) {
    out.numbers(encode(function->getAlign()), function->getCallingConv());
    attributes(out, function->getAttributes());
  } else if (auto *variable = dyn_cast<GlobalVariable>(&object)) {
    out.numbers(encode(variable->getAlign()), variable->isConstant(),
                variable->isExternallyInitialized(),
                variable->getCodeModelRaw());
    attribute_set(variable->getAttributes());
    bool is_known = variable->isConstant() && variable->hasInitializer();
    constant(out, is_known ? variable->getInitializer() : nullptr);
  }
}

std::optional<digest> FunctionWriter::plain_digest(const MDNode *node,
                                                   unsigned depth) {
  if (!isa<MDTuple>(node) || !node->isUniqued() || depth > MAX_DEPTH)
    return std::nullopt;
  // Until it is done the node counts as not plain, which ends a cycle.
  if (auto [entry, is_new] = node_digests_.try_emplace(node); !is_new)
    return entry->second;
  Bytes spelled;
  for (const Metadata *part : node->operands()) {
    if (!part)
      return std::nullopt;
    spelled.number(part->getMetadataID());
    if (const auto *text = dyn_cast<MDString>(part)) {
      spelled.text(text->getString());
    } else if (auto *integer = mdconst::dyn_extract<ConstantInt>(part);
               integer && integer->getType()->isIntegerTy()) {
      write_integer(spelled, integer->getValue());
    } else if (const auto *child = dyn_cast<MDNode>(part)) {
      std::optional<digest> inner = plain_digest(child, depth + 1);
      if (!inner)
        return std::nullopt;
      write_digest(spelled, *inner);
    } else {
      return std::nullopt;
    }
  }
  return node_digests_[node] = digest_of(spelled.view());
}

void FunctionWriter::node(Bytes &out, Metadata *node) {
  if (refer(out, node, entities_.nodes, node))
    define_node(node);
  else if (!is_key_ && is_contained(open_tuples_, node))
    refuse(); // A reader makes a uniqued node after its operands.
}

void FunctionWriter::define_node(Metadata *defined) {
  SaveAndRestore nested(depth_, depth_ + 1);
  Bytes &out = definitions_;
  auto *complex = dyn_cast<MDNode>(defined);
  out.number((defined->getMetadataID() << 1) |
             (complex && complex->isDistinct()));
  if (auto *location = dyn_cast<DILocation>(defined)) {
    define_location(*location);
  } else if (auto *tuple = dyn_cast<MDTuple>(defined)) {
    define_tuple(*tuple);
  } else if (auto *expression = dyn_cast<DIExpression>(defined)) {
    out.number(expression->getNumElements());
    for (uint64_t element : expression->getElements())
      out.number(element);
  } else if (complex) {
    define_debug_node(*complex);
  } else if (auto *text = dyn_cast<MDString>(defined)) {
    out.text(text->getString());
  } else if (auto *wrapped = dyn_cast<ConstantAsMetadata>(defined)) {
    constant(out, wrapped->getValue());
  } else {
    refuse();
  }
}

void FunctionWriter::define_tuple(MDNode &tuple) {
  Bytes &out = definitions_;
  if (is_key_) {
    std::optional<digest> plain = plain_digest(&tuple);
    out.number(plain.has_value());
    if (plain)
      return write_digest(out, *plain);
  }
  if (tuple.isUniqued())
    open_tuples_.push_back(&tuple);
  out.number(tuple.getNumOperands());
  for (Metadata *part : tuple.operands())
    node(out, part);
  if (tuple.isUniqued())
    open_tuples_.pop_back();
}

void FunctionWriter::define_location(DILocation &location) {
  Bytes &out = definitions_;
  line(location.getLine());
  out.numbers(location.getColumn(),
              (location.getAtomRank() << 1) | location.isImplicitCode());
  atom_group(location.getAtomGroup());
  node(out, location.getRawScope());
  node(out, location.getRawInlinedAt());
}

// Passes merge locations by their scopes and files, split and convert variables
// by their size and sign, and never look further into debug information.
void FunctionWriter::define_debug_node(MDNode &defined) {
  Bytes &out = definitions_;
  if (auto *scope = dyn_cast<DILexicalBlockBase>(&defined)) {
    if (!is_key_ && scope->isDistinct())
      refuse();
    node(out, scope->getRawScope());
    node(out, scope->getRawFile());
    if (auto *block = dyn_cast<DILexicalBlock>(scope)) {
      line(block->getLine());
      out.number(block->getColumn());
    } else {
      out.number(cast<DILexicalBlockFile>(scope)->getDiscriminator());
    }
  } else if (!is_key_ ||
             !isa<DISubprogram, DILocalVariable, DILabel, DIFile, DIType>(
                 defined)) {
    refuse();
  } else if (auto *subprogram = dyn_cast<DISubprogram>(&defined)) {
    node(out, subprogram->getRawFile());
    line(subprogram->getLine());
    out.number(subprogram->getKeyInstructionsEnabled());
  } else if (auto *variable = dyn_cast<DILocalVariable>(&defined)) {
    node(out, variable->getRawScope());
    std::optional<uint64_t> size = variable->getSizeInBits();
    auto sign = variable->getType() ? variable->getSignedness() : std::nullopt;
    out.numbers(variable->getArg(), size ? *size + 1 : 0,
                sign ? static_cast<unsigned>(*sign) + 1 : 0);
  }
}

void FunctionWriter::line(unsigned line) {
  if (!line)
    return definitions_.number(0);
  auto [entry, is_new] =
      line_references_.try_emplace(line, entities_.lines.size() + 1);
  definitions_.number(entry->second);
  if (is_new)
    entities_.lines.push_back(line);
  if (is_new && !is_key_)
    refuse();
}

void FunctionWriter::atom_group(uint64_t group) {
  if (!group)
    return definitions_.number(0);
  size_t next = entities_.atom_groups.size() + 1;
  if (!is_key_ && group >= first_new_group_)
    return definitions_.number(next + (group - first_new_group_));
  auto [entry, is_new] = group_references_.try_emplace(group, next);
  definitions_.number(entry->second);
  if (is_new)
    entities_.atom_groups.push_back(group);
  if (is_new && !is_key_)
    refuse();
}

} // namespace ltod
