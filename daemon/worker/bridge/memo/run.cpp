// Records what passes do to a function and to the module around it, and does
// the same again from the record.
#include "daemon/worker/bridge/memo/run.hpp"

#include "daemon/worker/bridge/memo/reader.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>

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

void read_variables(FunctionReader &reader, Function &function) {
  Cursor &in = reader.facts();
  for (size_t left = in.count(); left; left--) {
    StringRef stem = in.text();
    auto *initializer = cast<Constant>(reader.constant(in));
    auto *variable = new GlobalVariable(
        *function.getParent(), initializer->getType(), true,
        GlobalValue::PrivateLinkage, initializer,
        stem + (stem == TABLE_PREFIX ? function.getName() : ""));
    variable->setUnnamedAddr(
        static_cast<GlobalValue::UnnamedAddr>(in.number()));
    variable->setAlignment(decodeMaybeAlign(in.number()));
    reader.add_constant(variable);
  }
}

void read_effects(FunctionReader &reader, Function &function) {
  read_variables(reader, function);
  Cursor &in = reader.facts();
  while (Value *global = reader.constant(in)) {
    if (auto *changed = dyn_cast<Function>(global))
      changed->setAttributes(reader.attributes(in));
    else
      cast<GlobalVariable>(global)->setAlignment(decodeMaybeAlign(in.number()));
  }
  if (Metadata *profile = reader.node(in))
    function.setMetadata(LLVMContext::MD_prof, cast<MDNode>(profile));
}

} // namespace

CallBase *as_direct_call(Value *value) {
  auto *call = dyn_cast_if_present<CallBase>(value);
  return call && call->getCalledFunction() ? call : nullptr;
}

Recording::Recording(FunctionWriter &writer, FunctionKey &key,
                     Function &function, uint64_t first_new_group)
    : writer_(writer), key_(key), function_(function),
      module_(*function.getParent()), first_new_group_(first_new_group),
      name_counter_(module_.getValueSymbolTable().LastUnique),
      last_function_(&module_.getFunctionList().back()),
      had_variables_(!module_.global_empty()) {
  if (had_variables_)
    last_variable_ = &*std::prev(module_.global_end());
  for (GlobalValue *global : writer.globals())
    watch(global);
  for (Value *constant : writer.entities().constants) {
    auto *callee = dyn_cast<Function>(constant);
    if (callee && writer.only_called(*callee))
      continue;
    if (isa<GlobalValue, ConstantExpr>(constant))
      pin(cast<Constant>(constant));
    else if (isa<BlockAddress>(constant))
      block_addresses_.emplace_back(constant);
  }
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    if (call && !call->getCalledFunction())
      indirect_calls_.emplace_back(call);
  }
  reset_hidden_state(function);
}

Recording::~Recording() {
  for (WeakVH &pin : pins_)
    if (pin)
      cast<Constant>(pin)->destroyConstant();
}

void Recording::watch(GlobalValue *global) {
  if (auto *object = dyn_cast_if_present<GlobalObject>(global))
    before_.push_back({object, attributes_of(*object), object->getAlign()});
}

// A pin is a dead constant that uses another twice. Patterns that ask for a
// single use then fail whatever other functions do, and every use that passes
// add comes before the pin in the list.
void Recording::pin(Constant *constant) {
  Constant *mark = UndefValue::get(Type::getIntNTy(module_.getContext(), 77));
  pins_.emplace_back(ConstantStruct::getAnon({constant, constant, mark}));
}

void Recording::on_lookup(StringRef name) {
  if (!key_.depends_on(name) || !looked_up_.insert(name).second)
    return;
  names_.text(name);
  key_.describe_name(meanings_, name);
  if (GlobalValue *global = key_.find(name); !writer_.reference_of(global))
    watch(global);
}

void Recording::on_diagnostic(const DiagnosticInfo &diagnostic) {
  const auto *remark = dyn_cast<DiagnosticInfoOptimizationBase>(&diagnostic);
  has_diagnostic_ |= !remark || remark->isEnabled();
}

// Whether a new body would lose nothing that the passes did. It would hide from
// the call graph walk that a call has become direct.
bool Recording::is_intact() const {
  return !has_diagnostic_ && last_function_ &&
         (last_variable_ || !had_variables_) && !is_contained(pins_, nullptr) &&
         !is_contained(block_addresses_, nullptr) &&
         none_of(indirect_calls_, as_direct_call);
}

bool Recording::collect_new_globals() {
  for (Function &function : reverse(module_.functions())) {
    if (&function == last_function_)
      break;
    if (!function.isDeclaration())
      return false;
    new_functions_.push_back(&function);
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
    } else if (global->getAlign() != before.alignment) {
      writer_.constant(out, global);
      out.number(encode(global->getAlign()));
    }
  }
  out.number(0);
  writer_.node(out, function_.getMetadata(LLVMContext::MD_prof));
}

bool Recording::finish(Bytes &out, span key_body, bool changed) {
  if (!is_intact() || !collect_new_globals())
    return false;
  writer_.begin_result(first_new_group_);
  write_effects();
  writer_.add_body(function_);
  std::optional<Encoding> result = writer_.finish_result();
  auto is_accounted_for = [&](Function *declared) {
    return declared->isIntrinsic() || looked_up_.contains(declared->getName());
  };
  if (!result || !all_of(writer_.declared(), is_accounted_for))
    return false;

  bool is_same_body = span_equal(result->body, key_body);
  out.block(names_.view());
  if (!looked_up_.empty()) {
    digest meanings = digest_of(meanings_.view());
    out.block(span_of(&meanings, sizeof meanings));
  }
  uint64_t next_group = module_.getContext().incNextDILocationAtomGroup();
  out.numbers(changed || !is_same_body, next_group - first_new_group_);
  out.block(result->definitions);
  out.block(is_same_body ? span{} : result->body);
  out.block(result->order);

  if (!is_same_body)
    clear_body(function_);
  remove_leftovers();
  return true;
}

void Recording::remove_leftovers() {
  auto erase = [](auto *global) {
    global->removeDeadConstantUsers();
    global->eraseFromParent();
  };
  for (GlobalVariable *variable : new_variables_)
    variable->dropAllReferences();
  for_each(new_variables_, erase);
  for_each(new_functions_, erase);
  module_.getValueSymbolTable().LastUnique = name_counter_;

  SmallVector<WeakVH, 8> made;
  for (WeakVH &pin : pins_) {
    for (User *user : cast<User>(pin)->getOperand(0)->users()) {
      if (user == pin)
        break;
      if (isa<Constant>(user))
        made.emplace_back(user);
    }
  }
  for (WeakVH &constant : made)
    if (constant)
      cast<Constant>(constant)->destroyConstant();
}

bool result_is_accepted(FunctionKey &key, span result, digest *meanings) {
  Cursor in(result);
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
  *meanings = digest_of(here.view());
  return false;
}

bool install_result(Function &function, const Entities &entities, span result,
                    uint64_t first_new_group) {
  Cursor in(result);
  if (in.block().size)
    in.block();
  bool changed = in.number();
  function.getContext().updateDILocationAtomGroupWaterline(first_new_group +
                                                           in.number() + 1);
  Encoding encoding = {in.block(), in.block(), in.block()};
  FunctionReader reader(function, entities, encoding, first_new_group);
  if (encoding.body.size)
    clear_body(function);
  read_effects(reader, function);
  if (encoding.body.size)
    reader.read_body();
  else
    reset_hidden_state(function);
  reader.read_order();
  return changed;
}

} // namespace ltod
