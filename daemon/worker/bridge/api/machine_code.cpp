// The two passes of machine_code.h, and the description of a function.
#include "daemon/worker/bridge/api/machine_code.h"

#include "daemon/worker/bridge/codec/machine_format.hpp"

#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/StackProtector.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

using namespace llvm;
using namespace ltod;

namespace {

// The call graph profile lists the whole module, and only the AsmPrinter reads
// it.
void describe_module(FunctionWriter &key, const Module &module) {
  Bytes &out = key.facts();
  out.text(module.getTargetTriple().str());
  out.text(module.getDataLayoutStr());
  out.number(module.debug_compile_units().empty());
  SmallVector<Module::ModuleFlagEntry, 16> flags;
  module.getModuleFlagsMetadata(flags);
  erase_if(flags,
           [](auto &flag) { return flag.Key->getString() == "CG Profile"; });
  out.number(flags.size());
  for (const Module::ModuleFlagEntry &flag : flags) {
    out.text(flag.Key->getString());
    key.node(out, flag.Val);
  }
}

void describe_surroundings(FunctionWriter &key, Function &function) {
  Bytes &out = key.facts();
  SmallVector<std::pair<unsigned, MDNode *>, 4> attachments;
  function.getAllMetadata(attachments);
  for (auto [kind, node] : attachments) {
    if (kind > LAST_FIXED_KIND)
      break;
    out.number(kind + 1);
    key.node(out, node);
  }
  out.numbers(0, function.hasPrefixData(), function.hasPrologueData());
  // It decides whether the function starts with endbr64.
  out.number(function.getParent()->getModuleFlag("cf-protection-branch") &&
             function.hasAddressTaken());
  for (BasicBlock &block : function)
    if (const BlockAddress *address = BlockAddress::lookup(&block))
      out.number(address->hasZeroLiveUses());
}

size_t table_size(const GlobalValue &global) {
  const auto *table = dyn_cast<GlobalVariable>(&global);
  return table && table->isConstant() && table->hasInitializer()
             ? table->getInitializer()->getNumOperands()
             : 0;
}

// LLVM knows intrinsics, library functions and a few more by name. Other names
// with a dot were made up by a compiler, and change with edits elsewhere.
bool describe_globals(FunctionWriter &key, const TargetMachine &target,
                      size_t limit) {
  // Describing one can add others.
  for (size_t i = 0; i < key.globals().size(); i++) {
    GlobalValue &global = *key.globals()[i];
    if (key.entities().constants.size() + table_size(global) > limit)
      return false;
    key.add_global(global);
    StringRef name = global.getName();
    key.facts().text(name.starts_with("llvm.") || !name.contains('.') ? name
                                                                      : "");
    key.facts().number(target.isLargeGlobalValue(&global));
  }
  return true;
}

void describe_units(FunctionWriter &key) {
  for (const Metadata *node : key.entities().nodes)
    if (const auto *subprogram = dyn_cast<DISubprogram>(node)) {
      const DICompileUnit *unit = subprogram->getUnit();
      key.facts().number(unit ? unit->getEmissionKind() + 1 : 0);
    }
}

std::optional<Encoding> describe(FunctionWriter &key, Function &function,
                                 const TargetMachine &target,
                                 const replay_hooks &hooks) {
  key.begin_key(function);
  describe_module(key, *function.getParent());
  describe_surroundings(key, function);
  if (!describe_globals(key, target,
                        hooks.most_constants(key.instruction_count())))
    return std::nullopt;
  describe_units(key);
  return key.finish_key();
}

class Step : public FunctionPass {
public:
  using Action = std::function<void(Function &, MachineModuleInfo &)>;

  Step(char &id, bool preserves, Action action)
      : FunctionPass(id), preserves(preserves), action(std::move(action)) {}

  [[nodiscard]] StringRef getPassName() const override {
    return "Reuse machine code";
  }

  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.addRequired<MachineModuleInfoWrapperPass>();
    if (preserves)
      usage.setPreservesAll();
  }

  bool runOnFunction(Function &function) override {
    action(function, getAnalysis<MachineModuleInfoWrapperPass>().getMMI());
    return !preserves;
  }

private:
  bool preserves;
  Action action;
};

} // namespace

struct bridge_replay {
  explicit bridge_replay(const replay_hooks &hooks)
      : hooks(hooks),
        registration([this](TargetMachine &, PassManagerBase &,
                            TargetPassConfig *config) { join(*config); }) {}

private:
  replay_hooks hooks;
  RegisterTargetPassConfigCallback registration;
  FunctionWriter key;
  Bytes code;
  // Of the function between the two passes.
  bool described = false;
  uint64_t first_new_group = 0;
  GlobalValue::LinkageTypes linkage = GlobalValue::ExternalLinkage;
  std::unique_ptr<MachineFunction> restored;

  void join(TargetPassConfig &config) {
    static char look_up_id;
    static char install_id;
    config.insertPass(&StackProtector::ID,
                      new Step(look_up_id, true, [this](auto &...arguments) {
                        look_up(arguments...);
                      }));
    config.insertPass(&UnpackMachineBundlesID,
                      new Step(install_id, false, [this](auto &...arguments) {
                        install(arguments...);
                      }));
  }

  // The copy gets the number of LLVM's own function, which labels show.
  bool restore(span bytes, Function &function, MachineModuleInfo &info) {
    MachineFunction &own = info.getOrCreateMachineFunction(function);
    restored = std::make_unique<MachineFunction>(
        function, own.getTarget(), own.getSubtarget(), own.getContext(),
        own.getFunctionNumber());
    restored->initTargetMachineFunctionInfo(own.getSubtarget());
    if (!code::read(bytes, key.entities(), first_new_group, *restored))
      restored.reset();
    return restored != nullptr;
  }

  void look_up(Function &function, MachineModuleInfo &info) {
    linkage = function.getLinkage();
    std::optional<Encoding> description;
    if (!function.hasAvailableExternallyLinkage() &&
        hooks.admits(hooks.context, wrap(&function)))
      description = describe(key, function, info.getTarget(), hooks);
    described = description.has_value();
    if (!description)
      return;
    first_new_group = function.getContext().incNextDILocationAtomGroup() + 1;
    std::array parts = {description->definitions, description->body,
                        description->order};
    g_autoptr(GBytes) found =
        hooks.find(hooks.context, parts.data(), parts.size());
    if (!found || !restore(span_of_bytes(found), function, info))
      return;
    // Instruction selection leaves these for the next function's IR passes.
    info.getTarget().resetTargetOptions(function);
    // Every machine pass skips a function that has this linkage.
    function.setLinkage(GlobalValue::AvailableExternallyLinkage);
  }

  replay_outcome record(Function &function, MachineModuleInfo &info) {
    code.clear();
    if (!described ||
        !code::write(info.getOrCreateMachineFunction(function), key,
                     first_new_group, code) ||
        !restore(code.view(), function, info))
      return REPLAY_REFUSED;
    restored.reset(); // It has shown that the code can be read.
    hooks.keep(hooks.context, code.view());
    return REPLAY_COMPILED;
  }

  void install(Function &function, MachineModuleInfo &info) {
    if (GlobalValue::isAvailableExternallyLinkage(linkage))
      return;
    function.setLinkage(linkage);
    replay_outcome outcome = restored ? REPLAY_REUSED : record(function, info);
    if (restored) {
      info.deleteMachineFunctionFor(function);
      info.insertFunction(function, std::move(restored));
    }
    hooks.finished(hooks.context, wrap(&function), outcome);
  }
};

struct bridge_replay *bridge_replay_new(const struct replay_hooks *hooks) {
  return new bridge_replay(*hooks);
}

void bridge_replay_free(struct bridge_replay *replay) {
  delete replay;
}

void bridge_function_move_after(LLVMValueRef function, LLVMValueRef place) {
  Module::FunctionListType &all =
      unwrap<Function>(place)->getParent()->getFunctionList();
  all.splice(std::next(unwrap<Function>(place)->getIterator()), all,
             unwrap<Function>(function)->getIterator());
}

unsigned bridge_function_size(LLVMValueRef function) {
  return unwrap<Function>(function)->getInstructionCount();
}
