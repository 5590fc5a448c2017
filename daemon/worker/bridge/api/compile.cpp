// Reads, writes, optimizes and generates code for a module that stands alone.
#include "daemon/worker/bridge/api/config.hpp"
#include "daemon/worker/bridge/api/line_steps.hpp"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/LTO/LTOBackend.h>
#include <llvm/Support/CommandLine.h>

using namespace llvm;
using namespace ltod;

int bridge_module_parse(struct bridge *bridge, struct span bitcode,
                        const char *name, LLVMModuleRef *out,
                        struct error *err) {
  auto context = std::make_unique<Context>(bridge->config);
  // This LLVM wrote the bitcode, from modules that it checked as it read them.
  // Upgrading its debug info would only run the verifier again.
  auto &skipsUpgrade = *static_cast<cl::opt<bool> *>(
      cl::getRegisteredOptions().lookup("disable-auto-upgrade-debug-info"));
  bool before = skipsUpgrade;
  skipsUpgrade = true;
  auto module = parseBitcodeFile({toRef(bitcode), name}, *context);
  skipsUpgrade = before;
  if (!module)
    return report(module.takeError(), err);
  *out = wrap(module->release());
  std::ignore = context.release(); // The module leads to it.
  return 0;
}

void bridge_module_free(LLVMModuleRef module) {
  // A context frees its modules.
  if (module)
    delete static_cast<Context *>(&unwrap(module)->getContext());
}

GBytes *bridge_module_write(LLVMModuleRef module, bool keep_use_order) {
  SmallVector<char, 0> buffer;
  {
    BitcodeWriter writer(buffer);
    writer.writeModule(*unwrap(module), keep_use_order);
    writer.writeStrtab();
  }
  return toBytes(std::move(buffer));
}

static Error openRemarks(const lto::Config &config, Module &module) {
  auto &context = static_cast<Context &>(module.getContext());
  return lto::setupLLVMOptimizationRemarks(
             context, config.RemarksFilename, config.RemarksPasses,
             config.RemarksFormat, config.RemarksWithHotness,
             config.RemarksHotnessThreshold)
      .moveInto(context.remarks);
}

int bridge_optimize(struct bridge *bridge, LLVMModuleRef module,
                    struct error *err) {
  Expected<TargetMachine *> machine = machineFor(*bridge, *unwrap(module));
  if (!machine)
    return report(machine.takeError(), err);
  if (report(openRemarks(bridge->config, *unwrap(module)), err) < 0)
    return -1;
  lto::opt(bridge->config, *machine, 0, *unwrap(module), /*IsThinLTO=*/true,
           nullptr, nullptr, {});
  return 0;
}

namespace {

struct CodegenPasses : legacy::PassManager {
  void add(Pass *pass) override {
    if (auto *found = dynamic_cast<AsmPrinter *>(pass))
      printer = found;
    legacy::PassManager::add(pass);
  }
  AsmPrinter *printer = nullptr;
};

} // namespace

static Error emit(const struct bridge &bridge, TargetMachine &machine,
                  Module &module, raw_pwrite_stream &object) {
  const lto::Config &config = bridge.config;
  std::optional<raw_fd_ostream> dwo;
  std::error_code failure;
  if (!config.SplitDwarfOutput.empty())
    dwo.emplace(config.SplitDwarfOutput, failure);
  if (failure)
    return createFileError(config.SplitDwarfOutput, failure);

  const TargetOptions &options = machine.Options;
  const Triple &triple = module.getTargetTriple();
  CodegenPasses passes;
  passes.add(new TargetLibraryInfoWrapperPass(
      TargetLibraryInfoImpl(triple, options.VecLib)));
  passes.add(new RuntimeLibraryInfoWrapper(
      triple, options.ExceptionModel, options.FloatABIType, options.EABIVersion,
      options.MCOptions.ABIName, options.VecLib));
  if (machine.addPassesToEmitFile(passes, object, dwo ? &*dwo : nullptr,
                                  CodeGenFileType::ObjectFile))
    return createStringError("this target cannot emit objects");
  if (bridge.lineSteps)
    passes.add(createLineStepsPass(*passes.printer, *bridge.lineSteps));
  passes.run(module);
  return Error::success();
}

int bridge_codegen(struct bridge *bridge, LLVMModuleRef module, GBytes **object,
                   struct error *err) {
  Expected<TargetMachine *> machine = machineFor(*bridge, *unwrap(module));
  if (!machine)
    return report(machine.takeError(), err);
  SmallVector<char, 0> buffer;
  raw_svector_ostream stream(buffer);
  if (report(emit(*bridge, **machine, *unwrap(module), stream), err) < 0)
    return -1;
  *object = toBytes(std::move(buffer));
  auto &context = static_cast<Context &>(unwrap(module)->getContext());
  return report(lto::finalizeOptimizationRemarks(std::move(context.remarks)),
                err);
}
