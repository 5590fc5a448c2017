// Starts LLVM, and turns our options into its configuration, as lld does.
#include "daemon/worker/bridge/api/config.hpp"

#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/PassTimingInfo.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Remarks/HotnessThresholdParser.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

using namespace llvm;

int bridge_init(const char *const *llvm_args, size_t count, struct error *err) {
#define TARGET(name)                                                           \
  LLVMInitialize##name##TargetInfo();                                          \
  LLVMInitialize##name##Target();                                              \
  LLVMInitialize##name##TargetMC();                                            \
  LLVMInitialize##name##AsmParser();                                           \
  LLVMInitialize##name##AsmPrinter();
#include "targets.def"
  static codegen::RegisterCodeGenFlags flags;

  std::vector<const char *> args = {"LLVM"};
  args.insert(args.end(), llvm_args, llvm_args + count);
  std::string complaint;
  raw_string_ostream stream(complaint);
  if (cl::ParseCommandLineOptions(static_cast<int>(args.size()), args.data(),
                                  "", &stream))
    return 0;
  // What follows is advice on a program named "LLVM".
  StringRef cause = StringRef(complaint).split(".  Try:").first.rtrim();
  cause.consume_front("LLVM: ");
  return error_set(err, "bad LLVM option%s%s", cause.empty() ? "" : ": ",
                   cause.str().c_str());
}

void bridge_flush_reports(void) {
  reportAndResetTimings();
  outs().flush();
}

unsigned bridge_pointer_bytes(const char *triple) {
  std::string ignored;
  Triple parsed(triple);
  const Target *target = TargetRegistry::lookupTarget(parsed, ignored);
  if (!target)
    return 0;
  std::unique_ptr<MCRegisterInfo> registers(target->createMCRegInfo(parsed));
  return std::unique_ptr<MCAsmInfo>(
             target->createMCAsmInfo(*registers, parsed, {}))
      ->getCodePointerSize();
}

static std::string blobPath(const struct digest &id) {
  return digest_is_set(&id) ? JOB_BLOB_PATH + std::string(digest_hex(&id).text)
                            : "";
}

static std::string text(const char *value) {
  return value ? value : "";
}

static Error setTarget(lto::Config &config, const struct options &options) {
  TargetOptions &target = config.Options;
  target = codegen::InitTargetOptionsFromCodeGenFlags(Triple());
  target.EmitAddrsig |= options.address_significance;
  target.MCOptions.X86RelaxRelocations &= options.relax_relocations;
  target.FunctionSections = codegen::getExplicitFunctionSections().value_or(
      options.function_sections);
  target.DataSections =
      codegen::getExplicitDataSections().value_or(options.data_sections);
  target.BBAddrMap |= options.block_address_map;
  target.UniqueBasicBlockSectionNames |= options.unique_block_section_names;
  if (options.all_block_sections)
    target.BBSections = BasicBlockSection::All;
  if (digest_is_set(&options.block_sections_list)) {
    auto list = MemoryBuffer::getFile(blobPath(options.block_sections_list));
    if (!list)
      return errorCodeToError(list.getError());
    target.BBSectionsFuncListBuf = std::move(*list);
    target.BBSections = BasicBlockSection::List;
  }

  config.RelocModel = codegen::getExplicitRelocModel();
  if (!config.RelocModel && options.relocation != RELOCATION_FROM_MODULE)
    config.RelocModel =
        options.relocation == RELOCATION_PIC ? Reloc::PIC_ : Reloc::Static;
  config.CodeModel = codegen::getExplicitCodeModel();
  config.CPU = codegen::getMCPU().empty() ? options.cpu : codegen::getMCPU();
  config.MAttrs = codegen::getMAttrs();
  config.OverrideTriple = options.triple;
  config.DefaultTriple = sys::getDefaultTargetTriple();
  config.CGOptLevel = static_cast<CodeGenOptLevel>(options.codegen_level);
  return Error::success();
}

static void setPipeline(lto::Config &config, const struct options &options) {
  config.OptLevel = options.opt_level;
  config.PTO.LoopVectorization = options.opt_level > 1;
  config.PTO.SLPVectorization = options.opt_level > 1;
  config.PTO.LoopUnrolling = !options.disable_unrolling;
  config.PTO.LoopInterleaving = !options.disable_unrolling;
  config.PTO.MergeFunctions = options.merge_functions;
  config.PTO.UnifiedLTO = options.unified != UNIFIED_OFF;
  config.OptPipeline = options.pass_pipeline;
  config.AAPipeline = options.alias_pipeline;
  config.DisableVerify = options.disable_verify;
  config.DebugPassManager = options.debug_pass_manager;
  config.HasWholeProgramVisibility = options.whole_program_visibility;
  config.ValidateAllVtablesHaveTypeInfos = options.validate_type_infos;
  config.AllVtablesHaveTypeInfos = options.all_vtables_have_type_infos;
  config.AlwaysEmitRegularLTOObj = options.always_emit_full_object;
  config.KeepSymbolNameCopies = false;
  config.PassPlugins = {""}; // This program;see pass_plugin.cpp.

  config.SampleProfile = blobPath(options.sample_profile);
  config.ProfileRemapping = blobPath(options.profile_remapping);
  config.RunCSIRInstr = options.cs_profile_generate;
  config.CSIRProfile = options.cs_profile_generate
                           ? options.cs_profile_output
                           : blobPath(options.cs_profile);
  config.PGOWarnMismatch = !options.no_profile_mismatch_warning;
}

static Error setOutputs(lto::Config &config, const struct options &options,
                        const struct side_files &files) {
  const struct remark_options &remarks = options.remarks;
  config.DwoDir = options.dwo_dir;
  config.SplitDwarfFile = text(files.dwo_name);
  config.SplitDwarfOutput = text(files.dwo_output);
  config.RemarksFilename =
      *remarks.file ? remarks.file : text(files.remarks_output);
  config.RemarksPasses = remarks.passes;
  config.RemarksFormat = remarks.format;
  config.RemarksWithHotness = remarks.with_hotness;
  if (!*remarks.hotness_threshold)
    return Error::success();
  return remarks::parseHotnessThresholdOption(remarks.hotness_threshold)
      .moveInto(config.RemarksHotnessThreshold);
}

static enum severity severityOf(const DiagnosticInfo &info) {
  if (info.getSeverity() == DS_Error)
    return SEVERITY_ERROR;
  return info.getSeverity() == DS_Warning ? SEVERITY_WARNING : SEVERITY_REMARK;
}

int bridge_new(const struct options *options, const struct side_files *files,
               bridge_diagnostic_fn *on_diagnostic, void *context,
               struct bridge **out, struct error *err) {
  if (options->opt_level > 3 || options->codegen_level > 3)
    return error_set(err, "an optimization level must be 0 to 3");
  auto made = std::make_unique<struct bridge>();
  made->config.DiagHandler = [=](const DiagnosticInfo &info) {
    std::string message;
    raw_string_ostream stream(message);
    DiagnosticPrinterRawOStream printer(stream);
    if (const auto *assembly = dyn_cast<DiagnosticInfoSrcMgr>(&info);
        assembly && assembly->isInlineAsmDiag())
      stream << assembly->getModuleName() << ' ';
    info.print(printer);
    on_diagnostic(context, severityOf(info), message.c_str());
  };
  setPipeline(made->config, *options);
  if (ltod::report(setTarget(made->config, *options), err) < 0 ||
      ltod::report(setOutputs(made->config, *options, *files), err) < 0)
    return -1;
  *out = made.release();
  return 0;
}

void bridge_free(struct bridge *bridge) {
  delete bridge;
}

// The code generator reads profiles too. lto::opt tells it of them, but full
// LTO generates code in another job.
static std::optional<PGOOptions> profileFor(const lto::Config &config) {
  if (!config.SampleProfile.empty())
    return PGOOptions(config.SampleProfile, "", config.ProfileRemapping, "",
                      PGOOptions::SampleUse);
  if (!config.CSIRProfile.empty())
    return PGOOptions(config.CSIRProfile, "", "", "", PGOOptions::IRUse);
  return std::nullopt;
}

// LLVM does not export the function that does this for its own backends.
Expected<TargetMachine *> ltod::machineFor(struct bridge &bridge,
                                           Module &module) {
  if (bridge.machine)
    return bridge.machine.get();
  const lto::Config &config = bridge.config;
  const Triple &triple = module.getTargetTriple();
  std::string complaint;
  const Target *target = TargetRegistry::lookupTarget(triple, complaint);
  if (!target)
    return createStringError(complaint);

  SubtargetFeatures features;
  features.getDefaultSubtargetFeatures(triple);
  for (const std::string &feature : config.MAttrs)
    features.AddFeature(feature);
  std::optional<Reloc::Model> relocation = config.RelocModel;
  if (!relocation && module.getModuleFlag("PIC Level"))
    relocation =
        module.getPICLevel() == PICLevel::NotPIC ? Reloc::Static : Reloc::PIC_;
  TargetOptions options = config.Options;
  options.MCOptions.SplitDwarfFile = config.SplitDwarfFile;
  if (options.MCOptions.ABIName.empty())
    options.MCOptions.ABIName = module.getTargetABIFromMD();

  bridge.machine.reset(target->createTargetMachine(
      triple, config.CPU, features.getString(), options, relocation,
      config.CodeModel ? config.CodeModel : module.getCodeModel(),
      config.CGOptLevel));
  if (std::optional<uint64_t> threshold = module.getLargeDataThreshold())
    bridge.machine->setLargeDataThreshold(*threshold);
  bridge.machine->setPGOOption(profileFor(config));
  return bridge.machine.get();
}
