// Runs lto::LTO with a backend that describes its jobs instead of running them.
#include "daemon/worker/bridge/link/link.h"

#include "daemon/worker/bridge/internal.hpp"
#include "daemon/worker/bridge/link/brief.hpp"
#include "daemon/worker/bridge/link/summaries.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/LTO/LTO.h>
#include <llvm/Support/TimeProfiler.h>

using namespace llvm;
using namespace ltod;

struct bridge_file {
  std::string source, triple;
  struct span bitcode;
  std::unique_ptr<lto::InputFile> input;
  std::optional<std::unique_ptr<FlatSummary>> summary; // Once it is needed.
};

int bridge_file_new(struct span bitcode, struct bridge_file **out,
                    struct error *err) {
  auto input = lto::InputFile::create({toRef(bitcode), ""});
  if (!input)
    return report(input.takeError(), err);
  *out = new bridge_file{(*input)->getSourceFileName().str(),
                         (*input)->getTargetTriple().str(), bitcode,
                         std::move(*input)};
  return 0;
}

void bridge_file_free(struct bridge_file *file) {
  delete file;
}

const char *bridge_file_source(const struct bridge_file *file) {
  return file->source.c_str();
}

struct span bridge_file_bitcode(const struct bridge_file *file) {
  return file->bitcode;
}

const char *bridge_file_triple(const struct bridge_file *file) {
  return file->triple.c_str();
}

namespace {

// Hands the brief of one backend to the caller.
class Describer {
public:
  Describer(const struct bridge_link &link, const ModuleSummaryIndex &index)
      : link(link), index(index), writer(index, link.job->options) {}

  void describe(uint32_t task, StringRef module, const GVSummaryMapTy &defined,
                std::vector<Import> &imports) {
    struct bridge_backend backend = {};
    backend.task = task;
    backend.brief = writer.write(module, defined, imports);
    backend.instructions = writer.instructions;
    std::vector<struct bridge_source> sources;
    for (StringRef name : writer.modules) {
      const ModuleHash &hash = index.getModuleHash(name);
      sources.push_back(
          {inputs.lookup(name), span_of(hash.data(), sizeof hash)});
    }
    backend.sources.at = sources.data();
    backend.sources.count = sources.size();
    link.on_backend(link.context, &backend);
  }

  StringMap<uint32_t> inputs; // By module name.

private:
  const struct bridge_link &link;
  const ModuleSummaryIndex &index;
  BriefWriter writer;
};

class DescribingBackend : public lto::ThinBackendProc {
public:
  DescribingBackend(const struct bridge_link &link, const lto::Config &config,
                    ModuleSummaryIndex &index,
                    const DenseMap<StringRef, GVSummaryMapTy> &defined)
      : ThinBackendProc(config, index, defined, nullptr, false,
                        hardware_concurrency(1)),
        describer(link, index) {
    for (uint32_t i = 0; i < link.job->modules.count; i++)
      describer.inputs[link.names[i]] = i;
  }

  Error start(unsigned task, BitcodeModule module,
              const FunctionImporter::ImportMapTy &importList,
              const FunctionImporter::ExportSetTy &,
              const std::map<GlobalValue::GUID, GlobalValue::LinkageTypes> &,
              MapVector<StringRef, BitcodeModule> &) override {
    std::vector<Import> imports;
    for (const auto &[source, guid, kind] : importList)
      if (kind == GlobalValueSummary::Definition) {
        const auto &[name, defined] = *ModuleToDefinedGVSummaries.find(source);
        imports.push_back({name, defined.lookup(guid), guid});
      }
    StringRef name = module.getModuleIdentifier();
    describer.describe(task, name, ModuleToDefinedGVSummaries.at(name),
                       imports);
    return Error::success();
  }

private:
  Describer describer;
};

// Passes an object on when LLVM has finished it.
class ObjectStream : public CachedFileStream {
public:
  ObjectStream(const struct bridge_link &link, unsigned task)
      : CachedFileStream(nullptr), link(link), task(task) {
    OS = std::make_unique<raw_svector_ostream>(buffer);
  }

  Error commit() override {
    link.on_object(link.context, task, span_of(buffer.data(), buffer.size()));
    return CachedFileStream::commit();
  }

private:
  const struct bridge_link &link;
  unsigned task;
  SmallVector<char, 0> buffer;
};

const FlatSummary *summaryOf(struct bridge_file &file) {
  if (!file.summary) {
    BitcodeModule module = file.input->getPrimaryBitcodeModule();
    auto info = expectedToStdOptional(module.getLTOInfo());
    bool plain = info && info->IsThinLTO && file.input->Mods.size() == 1;
    file.summary = plain ? FlatSummary::read(module) : nullptr;
  }
  return file.summary->get();
}

// Fills the combined index from kept summaries, if every module has one.
bool combineSummaries(lto::LTO &lto, const struct bridge_link &link) {
  std::vector<const FlatSummary *> summaries;
  for (uint32_t i = 0; i < link.job->modules.count; i++) {
    link.on_read(i);
    summaries.push_back(summaryOf(*link.files[i]));
    if (!summaries.back())
      return false;
  }
  FlatSummary::combine(summaries, link.names, lto.ThinLTO.CombinedIndex);
  return true;
}

Error addInput(lto::LTO &lto, const struct bridge_file &file, StringRef name,
               struct span resolutions, bool combined) {
  // The copy shares the symbol table, and needs only its modules renamed.
  auto input = std::make_unique<lto::InputFile>(*file.input);
  if (combined)
    input->Mods[0] = FlatSummary::emptyModule(name);
  for (BitcodeModule &module : input->Mods)
    module.ModuleIdentifier = name;

  if (input->symbols().size() != resolutions.size)
    return createStringError("its symbols changed during the link");
  std::vector<lto::SymbolResolution> converted(resolutions.size);
  for (size_t i = 0; i < resolutions.size; i++) {
    uint8_t bits = resolutions.data[i];
    converted[i].Prevailing = (bits & RESOLUTION_PREVAILING) != 0;
    converted[i].VisibleToRegularObj = (bits & RESOLUTION_VISIBLE) != 0;
    converted[i].ExportDynamic = (bits & RESOLUTION_EXPORT_DYNAMIC) != 0;
    // For a thin module's undefined symbol, LLVM would only search in vain.
    converted[i].FinalDefinitionInLinkageUnit =
        (bits & RESOLUTION_FINAL) &&
        !(combined && input->symbols()[i].isUndefined());
    converted[i].LinkerRedefined = (bits & RESOLUTION_REDEFINED) != 0;
  }
  return lto.add(std::move(input), converted);
}

// Has LLVM do the backends, and write the files that show it at work.
class Inspection {
public:
  explicit Inspection(const struct job &job)
      : options(job.options.inspect), output(job.output) {}

  Error configure(lto::Config &config);
  lto::ThinBackend backend();
  Error finish();

private:
  const struct inspect_options &options;
  std::string output;
  std::unique_ptr<raw_fd_ostream> objectList;
};

Error Inspection::configure(lto::Config &config) {
  auto writeBitcode = [this](unsigned task, const Module &module) {
    std::error_code failure;
    raw_fd_ostream stream(task ? output + utostr(task) : output, failure);
    WriteBitcodeToFile(module, stream);
    return false;
  };
  if (options.emit == EMIT_INTERNALIZED_BITCODE)
    config.PostInternalizeModuleHook = writeBitcode;
  if (options.emit == EMIT_OPTIMIZED_BITCODE)
    config.PreCodeGenModuleHook = writeBitcode;
  if (options.emit == EMIT_NOTHING)
    config.PreOptModuleHook = [](unsigned, const Module &) { return false; };
  if (options.emit == EMIT_ASSEMBLY) {
    config.CGFileType = CodeGenFileType::AssemblyFile;
    config.Options.MCOptions.AsmVerbose = true;
  }
  config.StatsFile = options.stats_file;
  config.TimeTraceEnabled = *options.time_trace_file != '\0';
  config.TimeTraceGranularity = options.time_trace_granularity_us;
  if (config.TimeTraceEnabled)
    timeTraceProfilerInitialize(config.TimeTraceGranularity, "ltod");
  std::error_code failure;
  if (*options.object_list)
    objectList = std::make_unique<raw_fd_ostream>(options.object_list, failure);
  if (failure)
    return createFileError(options.object_list, failure);
  return options.save_temps ? config.addSaveTemps(output + ".", true)
                            : Error::success();
}

lto::ThinBackend Inspection::backend() {
  if (options.emit != EMIT_INDEX)
    return lto::createInProcessThinBackend(hardware_concurrency(1), nullptr,
                                           options.emit_index_files,
                                           options.emit_imports_files);
  auto [from, rest] = StringRef(options.prefix_replace).split(';');
  auto [to, objects] = rest.split(';');
  return lto::createWriteIndexesThinBackend(
      hardware_concurrency(1), from.str(), to.str(), objects.str(),
      options.emit_imports_files, objectList.get(), nullptr);
}

Error Inspection::finish() {
  if (!timeTraceProfilerEnabled())
    return Error::success();
  Error failure = timeTraceProfilerWrite(options.time_trace_file, output);
  timeTraceProfilerCleanup();
  return failure;
}

lto::ThinBackend describingBackend(const struct bridge_link &link) {
  return {[&link](const lto::Config &config, ModuleSummaryIndex &index,
                  const DenseMap<StringRef, GVSummaryMapTy> &defined,
                  const AddStreamFn &, const FileCache &) {
            return std::make_unique<DescribingBackend>(link, config, index,
                                                       defined);
          },
          hardware_concurrency(1)};
}

Error runLink(lto::Config &config, const struct bridge_link &link) {
  static const lto::LTO::LTOKind kinds[] = {lto::LTO::LTOK_Default,
                                            lto::LTO::LTOK_UnifiedThin,
                                            lto::LTO::LTOK_UnifiedRegular};
  const struct job &job = *link.job;
  Inspection inspection(job);
  if (Error failure = inspection.configure(config))
    return failure;
  if (link.on_full_module)
    config.PostOptModuleHook = [&link](unsigned, const Module &module) {
      link.on_full_module(link.context, wrap(&module));
      return false;
    };
  lto::LTO lto(std::move(config),
               link.run_backends ? inspection.backend()
                                 : describingBackend(link),
               1, kinds[job.options.unified % std::size(kinds)]);
  bool combined = link.keep_summaries && combineSummaries(lto, link);
  for (uint32_t i = 0; i < job.modules.count; i++) {
    link.on_read(i);
    if (Error failure = addInput(lto, *link.files[i], link.names[i],
                                 job.modules.at[i].resolutions, combined))
      return failure;
  }
  link.on_read(NO_INPUT);
  Error failure = lto.run([&link](unsigned task, const Twine &) {
    return std::make_unique<ObjectStream>(link, task);
  });
  return joinErrors(std::move(failure), inspection.finish());
}

} // namespace

int bridge_link(struct bridge *bridge, const struct bridge_link *link,
                struct error *err) {
  return report(runLink(bridge->config, *link), err);
}

int bridge_read_shard(const struct bridge_link *link, uint32_t task,
                      struct span shard_index, struct error *err) {
  const struct job &job = *link->job;
  const struct shard &shard = job.shards.at[task];
  auto parsed = getModuleSummaryIndex({toRef(shard_index), "index"});
  if (!parsed)
    return report(parsed.takeError(), err);
  ModuleSummaryIndex &index = **parsed;
  if (index.skipModuleByDistributedBackend())
    return 0;

  // The shard knows modules by their positions, and a brief by their names.
  Describer describer(*link, index);
  StringMap<ModuleHash> paths = std::exchange(index.modulePaths(), {});
  StringMap<StringRef> renamed;
  StringRef own;
  for (size_t i = 0; i < shard.sources.count; i++) {
    uint32_t input = shard.sources.at[i];
    std::string path = utostr(i);
    StringRef name =
        index.addModule(link->names[i], paths.lookup(path))->first();
    renamed[path] = name;
    describer.inputs[name] = input;
    if (input == shard.input)
      own = name;
  }

  GVSummaryMapTy defined;
  std::vector<Import> imports;
  FunctionSummary unknown = FunctionSummary::makeDummyFunctionSummary(
      SmallVector<FunctionSummary::EdgeTy, 0>());
  for (const auto &[guid, value] : index)
    for (const auto &summary : value.getSummaryList()) {
      auto name = renamed.find(summary->modulePath());
      if (name == renamed.end())
        return error_set(err, "its index names %s, which is not an input",
                         summary->modulePath().str().c_str());
      summary->setModulePath(name->second);
      // A shard leaves out what an imported alias stands for.
      auto *alias = dyn_cast<AliasSummary>(summary.get());
      if (ValueInfo self = index.getValueInfo(guid);
          alias && !alias->hasAliasee())
        alias->setAliasee(self, &unknown);
      if (name->second == own)
        defined[guid] = summary.get();
      else if (!summary->shouldImportAsDecl())
        imports.push_back({name->second, summary.get(), guid});
    }
  describer.describe(task, own, defined, imports);
  return 0;
}
