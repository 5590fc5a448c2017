#include "daemon/worker/bridge/internals/metadata_loader.hpp"

#include "common/base/intercept.h"

#include <llvm/Support/Error.h>

using namespace llvm;
using namespace ltod;

static thread_local internals::MetadataLoader *latest;

INTERCEPT(Error, parse_metadata, internals::MetadataLoader *loader,
          bool isModuleLevel) {
  latest = loader;
  return real_parse_metadata(loader, isModuleLevel);
}

internals::MetadataLoader *internals::latestLoader() {
  return latest;
}

void internals::forgetLoader() {
  latest = nullptr;
}
