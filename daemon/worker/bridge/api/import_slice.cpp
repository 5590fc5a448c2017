#include "daemon/worker/bridge/api/import_slice.h"

#include "daemon/worker/bridge/api/config.hpp"
#include "daemon/worker/bridge/api/import_source.hpp"
#include "daemon/worker/bridge/api/metadata_walk.hpp"

#include <llvm/IR/AutoUpgrade.h>
#include <llvm/IR/StructuralHash.h>
#include <llvm/Transforms/Utils/FunctionImportUtils.h>

using namespace llvm;
using namespace ltod;

namespace {

class Slicer {
public:
  Slicer(Source &source, const BackendIndex &decisions)
      : module(*source.module), decisions(decisions),
        imported(source.imported) {}

  void run();

  DenseSet<uint64_t> locals;

private:
  void note(GlobalValue &global);
  void noteSharedTypes();
  void dropUnitLists();
  void dropDefinition(GlobalObject &object);
  void dropUnused();

  Module &module;
  const BackendIndex &decisions;
  SetVector<GlobalValue *> &imported;
  SmallPtrSet<GlobalValue *, 8> aliasees;
  // What the mover reads although no imported value leads to it.
  SmallVector<Metadata *> notes;
};

void Slicer::note(GlobalValue &global) {
  if (!global.hasName())
    return;
  uint64_t guid = global.getGUID();
  if (global.hasLocalLinkage())
    locals.insert(guid);
  // An alias is imported as a copy of its function.
  if (isa<GlobalAlias>(global) && imported.remove(&global)) {
    notes.push_back(ValueAsMetadata::get(&global));
    aliasees.insert(global.getAliaseeObject());
  }
  // The mover puts every variable that the source names in the source's order.
  if (isa<GlobalVariable>(global) && !global.hasLocalLinkage() &&
      !global.hasAppendingLinkage())
    notes.push_back(ValueAsMetadata::get(&global));
}

bool hasIdentifier(const Metadata *node) {
  const auto *type = dyn_cast_or_null<DICompositeType>(node);
  return type && type->getRawIdentifier();
}

// Merely loading a type claims its name or identifier in the context, which
// decides what the types of later sources are mapped to.
void Slicer::noteSharedTypes() {
  for (StructType *type : module.getIdentifiedStructTypes())
    notes.push_back(ValueAsMetadata::get(PoisonValue::get(type)));
  auto visit = [&](MDNode &node) {
    auto *function = dyn_cast<DISubprogram>(&node);
    auto *member = dyn_cast<DIDerivedType>(&node);
    if (hasIdentifier(&node) ||
        (member && hasIdentifier(member->getRawScope())) ||
        (function && !function->isDefinition() &&
         hasIdentifier(function->getRawScope())))
      notes.push_back(&node);
  };
  MetadataWalk(visit).run(module);
}

// As the mover does when it imports.
void Slicer::dropUnitLists() {
  NamedMDNode *units = module.getNamedMetadata("llvm.dbg.cu");
  for (unsigned i = 0; units && i < units->getNumOperands(); i++) {
    auto *unit = cast<DICompileUnit>(units->getOperand(i));
    unit->replaceEnumTypes(nullptr);
    unit->replaceMacros(nullptr);
    unit->replaceRetainedTypes(nullptr);
    unit->replaceGlobalVariables(nullptr);
    unit->replaceImportedEntities(nullptr);
  }
}

// The mover still asks whether, and how, the source defines it.
void Slicer::dropDefinition(GlobalObject &object) {
  std::string linkage = utostr(object.getLinkage());
  if (auto *function = dyn_cast<Function>(&object)) {
    function->deleteBody();
    function->addFnAttr("ltod-defined", linkage);
  } else if (auto *variable = dyn_cast<GlobalVariable>(&object)) {
    variable->setInitializer(nullptr);
    variable->addAttribute("ltod-defined", linkage);
  }
  object.setComdat(nullptr);
}

// Other functions are linked in the order of their uses, not of the source.
void Slicer::dropUnused() {
  auto drop = [&](auto &&globals) {
    for (GlobalValue &global : make_early_inc_range(globals)) {
      global.removeDeadConstantUsers();
      if (global.use_empty() && !global.isUsedByMetadata() &&
          !imported.contains(&global))
        global.eraseFromParent();
    }
  };
  drop(module.aliases());
  drop(module.ifuncs());
  drop(module.globals());
  drop(module.functions());
  module.getFunctionList().sort([](const Function &a, const Function &b) {
    return b.isDeclaration() &&
           (!a.isDeclaration() || a.getName() < b.getName());
  });
}

void Slicer::run() {
  for (GlobalValue &global : module.global_values())
    note(global);
  UpgradeDebugInfo(module);
  renameModuleForThinLTO(module, *decisions.index,
                         /*ClearDSOLocalOnDeclarations=*/false, &imported);
  noteSharedTypes();
  dropUnitLists();
  for (GlobalObject &object : module.global_objects())
    if (!object.isDeclaration() && !imported.contains(&object) &&
        !aliasees.contains(&object))
      dropDefinition(object);
  module.getOrInsertNamedMetadata("ltod.slice")
      ->addOperand(MDTuple::getDistinct(module.getContext(), notes));
  dropUnused();
}

void dropFacts(GByteArray *bytes, uint32_t source,
               const DenseSet<uint64_t> &locals) {
  MutableArrayRef facts(reinterpret_cast<Fact *>(bytes->data),
                        bytes->len / sizeof(Fact));
  Fact *end = remove_if(facts, [&](const Fact &fact) {
    return (fact.module == source || fact.module == NO_INPUT) &&
           locals.contains(fact.guid);
  });
  std::sort(facts.begin(), end, [](const Fact &a, const Fact &b) {
    return std::tie(a.guid, a.module) < std::tie(b.guid, b.module);
  });
  g_byte_array_set_size(bytes, (end - facts.begin()) * sizeof(Fact));
}

} // namespace

int bridge_slice(struct bridge *bridge, const struct job *job, uint32_t source,
                 struct span bitcode, GByteArray *facts, LLVMModuleRef *out,
                 struct error *err) {
  BackendIndex decisions;
  if (report(decisions.read(*job), err) < 0)
    return -1;
  auto context = std::make_unique<Context>(bridge->config);
  Expected<Source> loaded =
      loadSource({toRef(bitcode), decisions.ids[source]}, decisions, *context);
  if (!loaded)
    return report(loaded.takeError(), err);
  Slicer slicer(*loaded, decisions);
  slicer.run();
  dropFacts(facts, source, slicer.locals);
  *out = wrap(loaded->module.release());
  std::ignore = context.release(); // The module leads to it.
  return 0;
}

uint64_t bridge_function_hash(LLVMValueRef function) {
  return StructuralHash(*unwrap<Function>(function), /*DetailedHash=*/true);
}
