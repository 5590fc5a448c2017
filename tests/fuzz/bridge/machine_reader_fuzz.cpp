// Reads a changed encoding of a function's machine code.
#include "daemon/worker/bridge/api/machine_code.h"
#include "daemon/worker/bridge/codec/machine_format.hpp"
#include "tests/fuzz/bridge/fixture.hpp"

#include <llvm/CodeGen/MachineModuleInfo.h>

using namespace llvm;
using namespace ltod;

namespace {

struct Compiled {
  Compiled();

  bridge_t *bridge = nullptr;
  Module *module = nullptr;
  Bytes code;
  FunctionWriter key;
};

Compiled::Compiled() {
  g_autoptr(arena_t) arena = arena_new();
  struct error err;
  struct options options = {.codegen_level = 2};
  record_copy(&options_schema, &options, arena_new(), &options);
  struct side_files files = {};
  replay_hooks hooks = {
      this,
      [](void *, LLVMValueRef) { return true; },
      [](size_t) { return SIZE_MAX; },
      [](void *, const span *, size_t) -> GBytes * { return nullptr; },
      [](void *self, span made) {
        static_cast<Compiled *>(self)->code.assign(made);
      },
      [](void *, LLVMValueRef, replay_outcome) {}};
  GBytes *object = nullptr;
  if (bridge_init(nullptr, 0, &err) < 0 ||
      bridge_new(
          &options, &files, [](void *, severity, const char *) {}, nullptr,
          &bridge, &err) < 0)
    abort();
  module = parseFixture(*new Context(bridge->config)).release();
  module->setDataLayout(
      cantFail(machineFor(*bridge, *module))->createDataLayout());
  g_autoptr(bridge_replay_t) replay = bridge_replay_new(&hooks);
  if (bridge_codegen(bridge, wrap(module), &object, &err) < 0 ||
      !code.view().size)
    abort();
  key.begin_key(*module->getFunction("f"));
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static auto *compiled = new Compiled;
  MachineModuleInfo info(compiled->bridge->machine.get());
  MachineFunction &machine =
      info.getOrCreateMachineFunction(*compiled->module->getFunction("f"));
  std::vector<uint8_t> bytes = changed(compiled->code.view(), {data, size});
  survives([&] {
    code::read(span_of(bytes.data(), bytes.size()), compiled->key.entities(), 1,
               machine);
  });
  return 0;
}
