// Keeps LLVM from loading debug info that an import is going to throw away.
//
// LLVM loads a source's metadata on demand, with two exceptions: the lists in
// its compile units, and the attachments of its variables and declarations.
// Between them they reach nearly every type, and take more than a third of an
// import. So both are hidden from the reader, by changing a few fields of the
// bitcode in place. The lists are never needed; attachments are added later to
// the globals that turn out to be used.
#pragma once

#include "common/formats/metadata.h"
#include "daemon/worker/bridge/internals/metadata_loader.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>

namespace ltod {

class LazyMetadata {
public:
  // `module` must lie in memory that may be changed. Bitcode that is not C, as
  // this LLVM writes it is left alone.
  void hide(const llvm::BitcodeModule &module);

  bool hasHidden() const { return !globals.empty(); }

  // Takes the place of Module::materializeMetadata, before anything else.
  llvm::Error materialize(llvm::Module &module);

  // Adds the attachments of all globals that are, or thereby become, needed.
  void attach(llvm::function_ref<bool(llvm::GlobalObject &)> isNeeded);

private:
  using Attachment = metadata_attachment;

  std::vector<Attachment> attachments;
  std::vector<llvm::GlobalObject *> globals;
  internals::MetadataLoader *loader = nullptr;
};

} // namespace ltod
