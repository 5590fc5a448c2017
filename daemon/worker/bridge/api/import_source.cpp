// LLVM verifies, renames and hashes every global of a source, though few are
// imported. Removing the others first changes nothing that the import gives.
#include "daemon/worker/bridge/api/import_source.hpp"

#include "daemon/worker/bridge/api/lazy_metadata.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/LTO/LTOBackend.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;
using namespace ltod;

static Error materializeImports(Source &source, const BackendIndex &decisions) {
  StringRef name = source.module->getModuleIdentifier();
  for (GlobalValue &global : source.module->global_values()) {
    if (global.isDeclaration() || !global.hasName() ||
        decisions.imports.getImportType(name, global.getGUID()) !=
            GlobalValueSummary::Definition)
      continue;
    source.imported.insert(&global);
    if (GlobalObject *object = global.getAliaseeObject())
      if (Error failure = object->materialize())
        return failure;
  }
  return Error::success();
}

static bool isNeeded(const Source &source, GlobalValue &global) {
  global.removeDeadConstantUsers();
  return !global.use_empty() || global.isUsedByMetadata() ||
         source.imported.contains(&global);
}

static void dropInitializers(Source &source) {
  for (GlobalVariable &variable : source.module->globals())
    if (variable.hasInitializer() && !variable.hasAppendingLinkage() &&
        variable.getInitializer()->getNumOperands() &&
        !source.imported.contains(&variable))
      variable.setInitializer(PoisonValue::get(variable.getValueType()));
}

// Variables that other modules may know stay, as they order those modules' own.
static void dropUnneeded(Source &source) {
  Module &module = *source.module;
  for (GlobalVariable &variable : make_early_inc_range(module.globals()))
    if (variable.hasLocalLinkage() && !isNeeded(source, variable))
      variable.eraseFromParent();
  for (Function &function : make_early_inc_range(module))
    if (!isNeeded(source, function))
      function.eraseFromParent();
}

// To tell which kind a module is, LLVM reads through all of its globals.
Expected<BitcodeModule> ltod::thinModuleOf(MemoryBufferRef bitcode) {
  auto modules = expectedToStdOptional(getBitcodeModuleList(bitcode));
  if (modules && modules->size() == 1)
    return modules->front();
  return lto::findThinLTOModule(bitcode);
}

Expected<Source> ltod::loadSource(MemoryBufferRef bitcode,
                                  const BackendIndex &decisions,
                                  LLVMContext &context) {
  std::unique_ptr<MemoryBuffer> copy = MemoryBuffer::getMemBufferCopy(
      bitcode.getBuffer(), bitcode.getBufferIdentifier());
  Expected<BitcodeModule> found = thinModuleOf(*copy);
  if (!found)
    return found.takeError();
  LazyMetadata metadata;
  metadata.hide(*found);
  Source source;
  if (Error failure =
          found
              ->getLazyModule(context, /*ShouldLazyLoadMetadata=*/true,
                              /*IsImporting=*/true)
              .moveInto(source.module))
    return failure;
  source.module->setOwnedMemoryBuffer(std::move(copy));
  if (Error failure = metadata.materialize(*source.module))
    return failure;
  if (Error failure = materializeImports(source, decisions))
    return failure;
  dropInitializers(source);
  metadata.attach(
      [&](GlobalObject &global) { return isNeeded(source, global); });
  // The assembler looks up the symbols that it meets. And a slice must show
  // each type that has been loaded for a global.
  if (source.module->getModuleInlineAsm().empty() &&
      (metadata.hasHidden() || !source.module->getNamedMetadata("llvm.dbg.cu")))
    dropUnneeded(source);
  return source;
}
