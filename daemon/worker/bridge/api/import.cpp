// Runs LLVM's thin backend from a job's facts: all of it, or only the import.
#include "daemon/worker/bridge/api/config.hpp"
#include "daemon/worker/bridge/api/import_source.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/LTO/LTOBackend.h>
#include <llvm/Support/Caching.h>
#include <llvm/Transforms/IPO/LowerTypeTests.h>
#include <llvm/Transforms/IPO/WholeProgramDevirt.h>

using namespace llvm;
using namespace ltod;

namespace {

struct Backend {
  Backend(struct bridge &bridge, const struct bridge_inputs &inputs)
      : bridge(bridge), config(bridge.config), inputs(inputs),
        context(std::make_unique<Context>(config)) {}

  Error load();
  Error run(const AddStreamFn &output);
  Error import();

  struct bridge &bridge;
  lto::Config &config;
  const struct bridge_inputs &inputs;
  std::unique_ptr<Context> context;
  std::unique_ptr<Module> module;
  BackendIndex decisions;
  MapVector<StringRef, BitcodeModule> sources;
};

Error Backend::load() {
  const struct job &job = *inputs.job;
  inputs.on_read(0);
  if (Error failure = decisions.read(job))
    return failure;
  for (uint32_t i = 0; i < job.modules.count; i++) {
    inputs.on_read(i);
    StringRef name = decisions.ids[i];
    auto found = thinModuleOf({toRef(inputs.bitcode[i]), name});
    if (!found)
      return found.takeError();
    sources.insert({name, *found});
  }
  inputs.on_read(0);
  return sources.front().second.parseModule(*context).moveInto(module);
}

Error Backend::run(const AddStreamFn &output) {
  // With this task number, LLVM leaves the name of the remarks file as it is.
  return lto::thinBackend(config, -1U, output, *module, *decisions.index,
                          decisions.imports, decisions.defined, &sources,
                          /*CodeGenOnly=*/false);
}

// The last steps of lto::thinBackend's import, with a loader of our own.
Error Backend::import() {
  auto loader = [&](StringRef name) -> Expected<std::unique_ptr<Module>> {
    auto index = static_cast<uint32_t>(sources.find(name) - sources.begin());
    inputs.on_read(index);
    Expected<Source> source =
        loadSource({toRef(inputs.bitcode[index]), name}, decisions, *context);
    if (!source)
      return source.takeError();
    return std::move(source->module);
  };
  // Before import merges the flags of other modules into this one's.
  Expected<TargetMachine *> machine = machineFor(bridge, *module);
  if (!machine)
    return machine.takeError();
  bool clearsDsoLocal = (*machine)->getRelocationModel() != Reloc::Static &&
                        module->getPIELevel() == PIELevel::Default;
  FunctionImporter importer(*decisions.index, loader, clearsDsoLocal);
  if (Error failure =
          importer.importFunctions(*module, decisions.imports).takeError())
    return failure;
  inputs.on_read(0);
  updatePublicTypeTestCalls(*module,
                            decisions.index->withWholeProgramVisibility());
  return Error::success();
}

bool hasTypeTests(const Module &module) {
  return any_of(module, [](const Function &function) {
    return function.isIntrinsic() &&
           function.getName().starts_with("llvm.type.");
  });
}

// The only passes of the default pipeline that read the index. They come first
// in it, so running them here changes nothing.
void lowerTypeTests(struct bridge &bridge, Module &module,
                    const ModuleSummaryIndex &index) {
  if (!bridge.config.OptPipeline.empty() ||
      (!hasTypeTests(module) && index.cfiFunctionDefs().empty() &&
       index.cfiFunctionDecls().empty()))
    return;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(bridge.machine.get());
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.crossRegisterProxies(loops, functions, components, modules);
  modules.invalidate(
      module, WholeProgramDevirtPass(nullptr, &index).run(module, modules));
  LowerTypeTestsPass(nullptr, &index).run(module, modules);
}

} // namespace

int bridge_import(struct bridge *bridge, const struct bridge_inputs *inputs,
                  LLVMModuleRef *out, struct error *err) {
  Backend backend(*bridge, *inputs);
  lto::Config &config = bridge->config;
  // Remarks belong to the context that compiles the module.
  std::string remarks = std::exchange(config.RemarksFilename, "");
  config.PostInternalizeModuleHook = [](unsigned, const Module &) {
    return false;
  };
  Error failure = backend.load();
  if (!failure)
    failure = backend.run(nullptr);
  config.PostInternalizeModuleHook = nullptr;
  config.RemarksFilename = remarks;
  if (!failure)
    failure = backend.import();
  if (failure)
    return report(std::move(failure), err);
  lowerTypeTests(*bridge, *backend.module, *backend.decisions.index);
  *out = wrap(backend.module.release());
  std::ignore = backend.context.release(); // The module leads to it.
  return 0;
}

int bridge_thin_backend(struct bridge *bridge,
                        const struct bridge_inputs *inputs, GBytes **object,
                        struct error *err) {
  Backend backend(*bridge, *inputs);
  SmallVector<char, 0> buffer;
  auto output = [&](unsigned, const Twine &) {
    return std::make_unique<CachedFileStream>(
        std::make_unique<raw_svector_ostream>(buffer));
  };
  if (report(backend.load(), err) < 0 || report(backend.run(output), err) < 0)
    return -1;
  *object = toBytes(std::move(buffer));
  return 0;
}
