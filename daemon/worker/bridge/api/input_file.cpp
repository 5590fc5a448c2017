#include "daemon/worker/bridge/api/input_file.h"

#include "daemon/worker/bridge/api/link.hpp"

#include <llvm/IR/Verifier.h>
#include <llvm/Object/IRSymtab.h>

using namespace llvm;
using namespace ltod;

int bridge_scan(struct span bitcode, struct arena *arena, struct symbols *out,
                struct error *err) {
  auto contents = getBitcodeFileContents({toRef(bitcode), ""});
  if (!contents)
    return report(contents.takeError(), err);
  auto table = irsymtab::readBitcode(*contents);
  if (!table)
    return report(table.takeError(), err);
  bool rebuilt = !table->Symtab.empty();
  StringRef symbols(table->Symtab.data(), table->Symtab.size());
  StringRef strings(table->Strtab.data(), table->Strtab.size());
  *out = {
      arena_copy(arena, toSpan(rebuilt ? symbols : contents->Symtab)),
      arena_copy(arena, toSpan(rebuilt ? strings : contents->StrtabForSymtab))};
  return 0;
}

int bridge_check(struct bridge *bridge, struct span bitcode,
                 struct error *err) {
  auto modules = getBitcodeModuleList({toRef(bitcode), ""});
  if (!modules)
    return report(modules.takeError(), err);
  for (BitcodeModule &each : *modules) {
    Context context(bridge->config);
    auto module = each.parseModule(context);
    if (!module)
      return report(module.takeError(), err);
    if (verifyModule(**module))
      return error_set(err, "its module is not valid");
  }
  return 0;
}

int bridge_file_new(struct span bitcode, struct bridge_file **out,
                    struct error *err) {
  auto input = lto::InputFile::create({toRef(bitcode), ""});
  if (!input)
    return report(input.takeError(), err);
  *out = new bridge_file{std::move(*input)};
  return 0;
}

void bridge_file_free(struct bridge_file *file) {
  delete file;
}
