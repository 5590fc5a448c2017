#include "daemon/worker/bridge/internals/private_members.hpp"

using namespace llvm;


MutableArrayRef<BitcodeModule> ltod::modulesOf(lto::InputFile &file) {
  return file.Mods;
}

void ltod::setModuleId(BitcodeModule &module, StringRef id) {
  module.ModuleIdentifier = id;
}

bool ltod::hasSummary(const sampleprof::SampleProfileReader &reader) {
  return reader.Summary != nullptr;
}
