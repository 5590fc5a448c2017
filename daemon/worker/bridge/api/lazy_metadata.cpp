#include "daemon/worker/bridge/api/lazy_metadata.hpp"

using namespace llvm;
using namespace ltod;

static constexpr unsigned fixedKinds[] = {
#define LLVM_FIXED_MD_KIND(id, name, value) value,
#include <llvm/IR/FixedMetadataKinds.def>
};

void LazyMetadata::hide(const BitcodeModule &module) {
  // A module with the addresses of labels reads its metadata as it is opened.
  internals::forgetLoader();
  StringRef bitcode = module.getBuffer();
  if (!bitcode.contains("Debug Info Version"))
    return;
  g_autoptr(GArray) hidden =
      metadata_hide(const_cast<uint8_t *>(bitcode.bytes_begin()),
                    bitcode.size(), std::size(fixedKinds));
  attachments =
      ArrayRef(reinterpret_cast<Attachment *>(hidden->data), hidden->len);
}

Error LazyMetadata::materialize(Module &module) {
  if (Error failure = module.materializeMetadata())
    return failure;
  loader = internals::latestLoader();
  if (attachments.empty())
    return Error::success();
  for (GlobalVariable &variable : module.globals())
    globals.push_back(&variable);
  for (Function &function : module)
    globals.push_back(&function);
  // What follows those is aliases and ifuncs, of which only an ifunc has any.
  globals.resize(globals.size() + module.alias_size());
  for (GlobalIFunc &ifunc : module.ifuncs())
    globals.push_back(&ifunc);
  for (const Attachment &attachment : attachments)
    if (!loader || attachment.global >= globals.size() ||
        !globals[attachment.global])
      return createStringError("Invalid metadata attachment");
  return Error::success();
}

void LazyMetadata::attach(function_ref<bool(GlobalObject &)> isNeeded) {
  // A global's attachments are adjacent, and keep their order.
  for (size_t before = SIZE_MAX; attachments.size() < before;) {
    before = attachments.size();
    erase_if(attachments, [&](const Attachment &attachment) {
      GlobalObject &global = *globals[attachment.global];
      if (!isNeeded(global))
        return false;
      auto id = static_cast<unsigned>(attachment.node);
      if (auto *node =
              dyn_cast_or_null<MDNode>(internals::loadMetadata(loader, id)))
        global.addMetadata(static_cast<unsigned>(attachment.kind), *node);
      return true;
    });
  }
}
