// Records what passes do to a function and to the module around it, and does
// the same again from the record.
#include "daemon/worker/bridge/codec/ir_result.hpp"

#include "daemon/worker/bridge/codec/ir_reader.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace ltod {
namespace {

// A switch's lookup table is named after its function.
constexpr StringLiteral TABLE_PREFIX = "switch.table.";

// The name that a pass asked for, before the module made it unique.
StringRef name_stem(StringRef name) {
  if (name.starts_with(TABLE_PREFIX))
    return TABLE_PREFIX;
  auto [stem, suffix] = name.rsplit('.');
  unsigned number = 0;
  return suffix.getAsInteger(10, number) ? name : stem;
}

AttributeList attributes_of(const GlobalObject &global) {
  const auto *function = dyn_cast<Function>(&global);
  return function ? function->getAttributes() : AttributeList();
}

MaybeAlign alignment_of(const GlobalObject &global) {
  const auto *variable = dyn_cast<GlobalVariable>(&global);
  return variable ? variable->getAlign() : MaybeAlign();
}

MaybeAlign read_alignment(Cursor &in) {
  uint64_t encoded = in.number();
  require(encoded <= Value::MaxAlignmentExponent + 1);
  return decodeMaybeAlign(encoded);
}

void read_variables(FunctionReader &reader, Function &function) {
  Cursor &in = reader.facts();
  for (size_t left = in.count(); left; left--) {
    StringRef stem = in.text();
    auto *initializer = expect<Constant>(reader.constant(in));
    auto *variable = new GlobalVariable(
        *function.getParent(), initializer->getType(), true,
        GlobalValue::PrivateLinkage, initializer,
        stem + (stem == TABLE_PREFIX ? function.getName() : ""));
    variable->setUnnamedAddr(
        static_cast<GlobalValue::UnnamedAddr>(in.number()));
    variable->setAlignment(read_alignment(in));
    reader.add_constant(variable);
  }
}

void read_effects(FunctionReader &reader, Function &function, size_t asked) {
  Cursor &in = reader.facts();
  for (; asked; asked--) {
    reader.constant(in);
    in.number();
  }
  for (size_t left = in.count(); left; left--)
    reader.constant(in);
  read_variables(reader, function);
  while (Value *global = reader.constant(in)) {
    if (auto *changed = dyn_cast<Function>(global))
      changed->setAttributes(reader.attributes(in));
    else
      expect<GlobalVariable>(global)->setAlignment(read_alignment(in));
  }
  if (Metadata *profile = reader.node(in))
    function.setMetadata(LLVMContext::MD_prof, expect<MDNode>(profile));
}

bool names_mean_the_same(FunctionKey &key, Cursor &in, digest *difference) {
  span names = in.block();
  if (!names.size)
    return true;
  Bytes here;
  for (Cursor next(names); !next.at_end();)
    key.describe_name(here, next.text());
  digest found = digest_of(here.view());
  if (span_equal(in.block(), span_of(&found, sizeof found)))
    return true;
  here.block(names);
  *difference = digest_of(here.view());
  return false;
}

// Up to the first that differs, the passes would ask for the same constants.
bool constants_are_used_alike(FunctionKey &key, Cursor &in,
                              digest *difference) {
  uint64_t count = in.number();
  if (!count)
    return true;
  FunctionReader reader(key.function(), key.entities(), {in.block(), {}, {}},
                        0);
  for (uint64_t i = 0; i < count; i++) {
    auto *constant = expect<Constant>(reader.constant(reader.facts()));
    bool is_used = constant->hasUseList() && key.has_outside_use(*constant);
    if (is_used != (reader.facts().number() != 0)) {
      *difference = digest_of(span_of(&i, sizeof i));
      return false;
    }
  }
  return true;
}

} // namespace

CallBase *as_direct_call(Value *value) {
  auto *call = dyn_cast_if_present<CallBase>(value);
  return call && call->getCalledFunction() ? call : nullptr;
}

Recording::Recording(FunctionWriter &writer, FunctionKey &key,
                     uint64_t first_new_group)
    : writer_(writer), key_(key), function_(key.function()),
      module_(*function_.getParent()), first_new_group_(first_new_group),
      last_function_(&module_.getFunctionList().back()),
      had_variables_(!module_.global_empty()) {
  if (had_variables_)
    last_variable_ = &*std::prev(module_.global_end());
  for (GlobalValue *global : writer.globals())
    watch(global);
  for (Value *constant : writer.entities().constants)
    if (isa<GlobalVariable, ConstantExpr, BlockAddress>(constant))
      known_.emplace_back(constant);
  for (Instruction &instruction : instructions(function_)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    if (call && !call->getCalledFunction())
      indirect_calls_.emplace_back(call);
  }
}

void Recording::watch(GlobalValue *global) {
  if (auto *object = dyn_cast_if_present<GlobalObject>(global))
    before_.push_back({object, attributes_of(*object), alignment_of(*object)});
}

bool Recording::is_made_of_known(const Constant &constant) const {
  return writer_.reference_of(&constant) ||
         (!isa<GlobalValue>(constant) &&
          all_of(constant.operand_values(), [&](const Value *part) {
            return isa<Constant>(part) &&
                   is_made_of_known(*cast<Constant>(part));
          }));
}

// One that holds a new global can have no other uses.
void Recording::onConstant(Constant &constant) {
  if (isa<ConstantExpr>(constant) && !writer_.reference_of(&constant) &&
      seen_.insert(&constant).second && is_made_of_known(constant))
    asked_.push_back({&constant, key_.has_outside_use(constant)});
}

void Recording::onLookup(StringRef name) {
  if (!key_.depends_on(name) || !looked_up_.insert(name).second)
    return;
  names_.text(name);
  key_.describe_name(meanings_, name);
  if (GlobalValue *global = key_.find(name); !writer_.reference_of(global))
    watch(global);
}

void Recording::onDiagnostic(const DiagnosticInfo &diagnostic) {
  const auto *remark = dyn_cast<DiagnosticInfoOptimizationBase>(&diagnostic);
  has_diagnostic_ |= !remark || remark->isEnabled();
}

// Whether a new body would lose nothing that the passes did. It would hide from
// the call graph walk that a call has become direct.
bool Recording::is_intact() const {
  return !has_diagnostic_ && last_function_ &&
         (last_variable_ || !had_variables_) &&
         !is_contained(known_, nullptr) &&
         all_of(asked_,
                [](const Asked &asked) { return asked.constant != nullptr; }) &&
         none_of(indirect_calls_, as_direct_call);
}

bool Recording::collect_new_globals() {
  for (Function &function : reverse(module_.functions())) {
    if (&function == last_function_)
      break;
    if (!function.isDeclaration())
      return false;
    new_functions_.insert(new_functions_.begin(), &function);
  }
  for (GlobalVariable &variable : reverse(module_.globals())) {
    if (&variable == last_variable_)
      break;
    if (!variable.hasPrivateLinkage() || !variable.isConstant() ||
        variable.hasSection() || variable.hasMetadata() ||
        variable.getAddressSpace())
      return false;
    new_variables_.insert(new_variables_.begin(), &variable);
  }
  return true;
}

void Recording::write_effects() {
  Bytes &out = writer_.facts();
  for (const Asked &asked : asked_) {
    writer_.constant(out, asked.constant);
    out.number(asked.has_outside_use);
  }
  // Even one that is not called any more has its place in the module's order.
  out.number(new_functions_.size());
  for (Function *function : new_functions_)
    writer_.constant(out, function);
  out.number(new_variables_.size());
  for (GlobalVariable *variable : new_variables_) {
    out.text(name_stem(variable->getName()));
    writer_.constant(out, variable->getInitializer());
    out.numbers(variable->getUnnamedAddr(), encode(variable->getAlign()));
    writer_.add_constant(variable);
  }
  for (const Before &before : before_) {
    GlobalObject *global = before.global;
    if (attributes_of(*global) != before.attributes) {
      writer_.constant(out, global);
      writer_.attributes(out, attributes_of(*global));
    } else if (alignment_of(*global) != before.alignment) {
      writer_.constant(out, global);
      out.number(encode(alignment_of(*global)));
    }
  }
  out.number(0);
  writer_.node(out, function_.getMetadata(LLVMContext::MD_prof));
}

bool Recording::finish(Bytes &out, const Encoding &key, bool changed) {
  if (!is_intact() || !collect_new_globals())
    return false;
  writer_.begin_result(first_new_group_);
  write_effects();
  writer_.add_body(function_);
  size_t budget = SIZE_MAX;
  writer_.add_state(
      key_.analyses().getCachedResult<AssumptionAnalysis>(function_), budget);
  std::optional<Encoding> result = writer_.finish_result();
  auto is_accounted_for = [&](Function *declared) {
    return declared->isIntrinsic() || looked_up_.contains(declared->getName());
  };
  if (!result || !all_of(writer_.declared(), is_accounted_for))
    return false;

  bool is_same = span_equal(result->body, key.body) &&
                 span_equal(result->order, key.order);
  out.block(names_.view());
  if (!looked_up_.empty()) {
    digest meanings = digest_of(meanings_.view());
    out.block(span_of(&meanings, sizeof meanings));
  }
  uint64_t next_group = module_.getContext().incNextDILocationAtomGroup();
  out.number(asked_.size());
  out.block(result->definitions);
  out.numbers(changed, next_group - first_new_group_);
  out.block(is_same ? span{} : result->body);
  out.block(is_same ? span{} : result->order);
  return true;
}

bool result_is_accepted(FunctionKey &key, span result, digest *difference) {
  Cursor in(result);
  return names_mean_the_same(key, in, difference) &&
         constants_are_used_alike(key, in, difference);
}

bool install_result(FunctionKey &key, span result, uint64_t first_new_group) {
  Function &function = key.function();
  Cursor in(result);
  if (in.block().size)
    in.block();
  size_t asked = in.count();
  span definitions = in.block();
  bool changed = in.number();
  function.getContext().updateDILocationAtomGroupWaterline(first_new_group +
                                                           in.number() + 1);
  Encoding encoding = {definitions, in.block(), in.block()};
  FunctionReader reader(function, key.entities(), encoding, first_new_group);
  if (changed || encoding.body.size) // Some analyses point into the body.
    key.analyses().invalidate(function, PreservedAnalyses::none());
  read_effects(reader, function, asked);
  if (!encoding.body.size)
    return changed;
  AssumptionCache &assumptions =
      key.analyses().getResult<AssumptionAnalysis>(function);
  assumptions.clear();
  reader.replace_body();
  reader.read_state(assumptions);
  return changed;
}

} // namespace ltod
