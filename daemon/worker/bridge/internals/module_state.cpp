#include "daemon/worker/bridge/internals/module_state.hpp"

#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>

using namespace llvm;
using namespace ltod;

void internals::visitLines(MDNode &node,
                           function_ref<void(uint32_t &, DIFile *)> visit) {
  if (auto *location = dyn_cast<DILocation>(&node)) {
    visit(node.SubclassData32, location->getFile());
  } else if (auto *type = dyn_cast<DIType>(&node)) {
    visit(type->Line, type->getFile());
  } else if (auto *variable = dyn_cast<DIVariable>(&node)) {
    visit(variable->Line, variable->getFile());
  } else if (auto *function = dyn_cast<DISubprogram>(&node)) {
    visit(function->Line, function->getFile());
    visit(function->ScopeLine, function->getFile());
  } else if (isa<DILexicalBlock, DICommonBlock, DIModule>(node)) {
    visit(node.SubclassData32, cast<DIScope>(node).getFile());
  } else if (auto *entity = dyn_cast<DIImportedEntity>(&node)) {
    visit(node.SubclassData32, entity->getFile());
  } else if (auto *label = dyn_cast<DILabel>(&node)) {
    visit(node.SubclassData32, label->getFile());
  } else if (auto *property = dyn_cast<DIObjCProperty>(&node)) {
    visit(property->Line, property->getFile());
  }
}

void internals::changeNode(MDNode &node, function_ref<void()> change) {
  if (node.isUniqued())
    node.eraseFromStore();
  change();
  if (node.isUniqued() && node.uniquify() != &node)
    report_fatal_error("a placeholder has made two metadata nodes equal");
}

void internals::setChecksum(DIFile &file, MDString &text) {
  constexpr unsigned checksumOperand = 2;
  if (file.Checksum)
    file.Checksum->Value = &text;
  file.setOperand(checksumOperand, &text);
}

uint64_t internals::largeDataThreshold(const TargetMachine &machine) {
  return machine.LargeDataThreshold;
}

uint32_t internals::lastNameSuffix(const Module &module) {
  return module.getValueSymbolTable().LastUnique;
}
