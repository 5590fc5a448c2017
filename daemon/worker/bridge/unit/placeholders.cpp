#include "daemon/worker/bridge/unit/placeholders.h"

#include "daemon/worker/bridge/internal.hpp"
#include "daemon/worker/bridge/unit/metadata_walk.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace ltod;

namespace {

// LLVM has no setters for lines, and building every node again would cost more
// than the import did. An explicit instantiation may name a private member, so
// this gives a pointer to one; if LLVM renames it, the build fails.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EXPOSE(name, member)                                                   \
  auto name();                                                                 \
  template <auto pointer> struct Expose##name {                                \
    friend auto name() { return pointer; }                                     \
  };                                                                           \
  template struct Expose##name<&member>;
// NOLINTEND(bugprone-macro-parentheses)

EXPOSE(spareField, Metadata::SubclassData32)
EXPOSE(typeLine, DIType::Line)
EXPOSE(variableLine, DIVariable::Line)
EXPOSE(propertyLine, DIObjCProperty::Line)
EXPOSE(functionLine, DISubprogram::Line)
EXPOSE(functionScopeLine, DISubprogram::ScopeLine)
EXPOSE(fileChecksum, DIFile::Checksum)
EXPOSE(setOperand, MDNode::setOperand)

class Surveyor {
public:
  Surveyor(struct arena *arena, struct bridge_survey &out)
      : arena(arena), out(out) {}

  void addNode(MDNode &node);
  void addInstruction(Instruction &instruction);
  void addAssembly(StringRef text);

private:
  uint32_t indexOf(DIFile *file);
  void addLine(uint32_t &field, DIFile *file, DILocalScope *scope = nullptr);

  template <typename List, typename Item> void push(List &list, Item item) {
    list.at = static_cast<Item *>(
        arena_grow(arena, list.at, list.count, sizeof item));
    list.at[list.count++] = item;
  }

  struct arena *arena;
  struct bridge_survey &out;
  DenseMap<DIFile *, uint32_t> files;
  SmallPtrSet<InlineAsm *, 8> assembly;
};

const uint32_t *lineFieldOf(DILocalScope *scope) {
  return scope ? &(scope->getSubprogram()->*functionLine()) : nullptr;
}

uint32_t Surveyor::indexOf(DIFile *file) {
  auto [entry, isNew] = files.try_emplace(file, out.files.count);
  if (!isNew)
    return entry->second;
  struct bridge_file found = {};
  if (file) {
    found = {wrap(file),
             toSpan(file->getDirectory()),
             toSpan(file->getFilename()),
             {}};
    if (auto sum = file->getChecksum(); sum && sum->Kind == DIFile::CSK_MD5)
      found.md5 = toSpan(sum->Value);
  }
  push(out.files, found);
  return entry->second;
}

void Surveyor::addLine(uint32_t &field, DIFile *file, DILocalScope *scope) {
  if (field)
    push(out.lines,
         bridge_line{&field, field, indexOf(file), lineFieldOf(scope)});
}

void Surveyor::addNode(MDNode &node) {
  uint32_t &spare = node.*spareField();
  if (auto *location = dyn_cast<DILocation>(&node)) {
    addLine(spare, location->getFile(), location->getScope());
  } else if (auto *type = dyn_cast<DIType>(&node)) {
    addLine(type->*typeLine(), type->getFile());
  } else if (auto *variable = dyn_cast<DIVariable>(&node)) {
    addLine(variable->*variableLine(), variable->getFile());
  } else if (auto *block = dyn_cast<DILexicalBlock>(&node)) {
    addLine(spare, block->getFile(), block);
  } else if (auto *function = dyn_cast<DISubprogram>(&node)) {
    DILocalScope *scope = function->isDefinition() ? function : nullptr;
    addLine(function->*functionLine(), function->getFile(), scope);
    addLine(function->*functionScopeLine(), function->getFile(), scope);
  } else if (auto *entity = dyn_cast<DIImportedEntity>(&node)) {
    addLine(spare, entity->getFile());
  } else if (auto *label = dyn_cast<DILabel>(&node)) {
    addLine(spare, label->getFile());
  } else if (auto *property = dyn_cast<DIObjCProperty>(&node)) {
    addLine(property->*propertyLine(), property->getFile());
  } else if (auto *common = dyn_cast<DICommonBlock>(&node)) {
    addLine(spare, common->getFile());
  } else if (auto *module = dyn_cast<DIModule>(&node)) {
    addLine(spare, module->getFile());
  } else if (auto *file = dyn_cast<DIFile>(&node)) {
    indexOf(file);
  }
}

void Surveyor::addAssembly(StringRef text) {
  if (!text.empty())
    push(out.assembly, toSpan(text));
}

void Surveyor::addInstruction(Instruction &instruction) {
  if (auto *call = dyn_cast<CallBase>(&instruction)) {
    if (call->hasMetadataOtherThanDebugLoc())
      call->setMetadata("srcloc", nullptr);
    auto *piece = dyn_cast<InlineAsm>(call->getCalledOperand());
    if (piece && assembly.insert(piece).second)
      addAssembly(piece->getAsmString());
  }
  // The profile loader gives these no weight.
  if (isa<BranchInst, IntrinsicInst, PHINode>(instruction))
    return;
  for (DILocation *location = instruction.getDebugLoc(); location;
       location = location->getInlinedAt())
    if (!location->getLine())
      push(out.functions_with_line_zero, lineFieldOf(location->getScope()));
}

} // namespace

void bridge_survey(LLVMModuleRef module, struct arena *arena,
                   struct bridge_survey *out) {
  *out = {};
  Module &surveyed = *unwrap(module);
  Surveyor surveyor(arena, *out);
  surveyor.addAssembly(surveyed.getModuleInlineAsm());
  for (Function &function : surveyed)
    for (Instruction &instruction : instructions(function))
      surveyor.addInstruction(instruction);
  auto visit = [&](MDNode &node) { surveyor.addNode(node); };
  if (surveyed.getNamedMetadata("llvm.dbg.cu"))
    MetadataWalk(visit).run(surveyed);
}

void bridge_set_md5(LLVMMetadataRef file, const char *hex) {
  constexpr unsigned checksumOperand = 2;
  DIFile &node = *unwrap<DIFile>(file);
  MDString *text = MDString::get(node.getContext(), hex);
  (node.*fileChecksum())->Value = text;
  (node.*setOperand())(checksumOperand, text);
}

void bridge_drop_type_names(LLVMModuleRef module) {
  for (StructType *type : unwrap(module)->getIdentifiedStructTypes())
    type->setName("");
}

void bridge_sort_declarations(LLVMModuleRef module) {
  SmallVector<GlobalVariable *> declarations;
  for (GlobalVariable &variable : unwrap(module)->globals())
    if (variable.isDeclaration())
      declarations.push_back(&variable);
  sort(declarations, [](GlobalVariable *a, GlobalVariable *b) {
    return a->getName() < b->getName();
  });
  for (GlobalVariable *variable : declarations) {
    variable->removeFromParent();
    unwrap(module)->insertGlobalVariable(variable);
  }
}
