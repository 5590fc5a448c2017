#include "daemon/worker/bridge/api/stock_link.h"

#include "daemon/worker/bridge/api/link.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/LTO/LTOBackend.h>
#include <llvm/Support/TimeProfiler.h>

using namespace llvm;
using namespace ltod;

namespace {

// Has LLVM write the files that show it at work.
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

MemoryBufferRef bufferOf(const struct bridge_stock_link &link, uint32_t input) {
  link.inputs.on_read(input);
  return {toRef(link.inputs.bitcode[input]), link.names[input]};
}

Error addInput(lto::LTO &lto, const struct bridge_stock_link &link,
               uint32_t input) {
  auto file = lto::InputFile::create(bufferOf(link, input));
  if (!file)
    return file.takeError();
  auto resolutions =
      resolutionsOf(**file, link.inputs.job->modules.at[input].resolutions);
  if (!resolutions)
    return resolutions.takeError();
  return lto.add(std::move(*file), *resolutions);
}

Error runLink(lto::Config &config, const struct bridge_stock_link &link) {
  const struct job &job = *link.inputs.job;
  Inspection inspection(job);
  if (Error failure = inspection.configure(config))
    return failure;
  // The optimizer of full LTO also makes decisions for the thin backends.
  if (link.wants_task) {
    config.PreOptModuleHook = [&link](unsigned task, const Module &) {
      return !task || link.wants_task(link.context, task);
    };
    config.PreCodeGenModuleHook = [&link](unsigned task, const Module &) {
      return link.wants_task(link.context, task);
    };
  }
  // A symbol table that LLVM builds itself goes with its file.
  config.KeepSymbolNameCopies = true;
  lto::LTO lto(std::move(config), inspection.backend(),
               std::max(job.options.partitions, 1U), kindOf(job.options));
  for (uint32_t i = 0; i < job.modules.count; i++)
    if (Error failure = addInput(lto, link, i))
      return failure;
  link.inputs.on_read(NO_INPUT);
  Error failure = lto.run(objectStreams(link.on_object, link.context));
  return joinErrors(std::move(failure), inspection.finish());
}

Error runShard(const lto::Config &config, const struct bridge_stock_link &link,
               uint32_t task, struct span indexFile) {
  const struct shard &shard = link.inputs.job->shards.at[task];
  std::vector<std::string> names;
  MapVector<StringRef, BitcodeModule> sources;
  for (uint32_t input : ArrayRef(shard.sources.at, shard.sources.count)) {
    auto found = lto::findThinLTOModule(bufferOf(link, input));
    if (!found)
      return found.takeError();
    names.emplace_back(link.names[input]);
    sources.insert({link.names[input], *found});
  }
  link.inputs.on_read(shard.input);
  auto index = readShard(indexFile, names);
  if (!index)
    return index.takeError();
  StringRef own = link.names[shard.input];
  auto *source = sources.find(own);
  if ((*index)->skipModuleByDistributedBackend() || source == sources.end())
    return Error::success();

  lto::LTOLLVMContext context(config);
  auto module = source->second.parseModule(context);
  if (!module)
    return module.takeError();
  DenseMap<StringRef, GVSummaryMapTy> defined;
  (*index)->collectDefinedGVSummariesPerModule(defined);
  FunctionImporter::ImportIDTable importIds;
  FunctionImporter::ImportMapTy imports(importIds);
  lto::initImportList(**module, **index, imports);
  AddStreamFn streams = objectStreams(link.on_object, link.context);
  // With this task number, LLVM leaves the name of the remarks file as it is.
  return lto::thinBackend(
      config, -1U,
      [&](unsigned, const Twine &name) { return streams(task, name); },
      **module, **index, imports, defined[own], &sources,
      /*CodeGenOnly=*/false);
}

} // namespace

int bridge_stock_link(struct bridge *bridge,
                      const struct bridge_stock_link *link, struct error *err) {
  return report(runLink(bridge->config, *link), err);
}

int bridge_stock_shard(struct bridge *bridge,
                       const struct bridge_stock_link *link, uint32_t task,
                       struct span index, struct error *err) {
  return report(runShard(bridge->config, *link, task, index), err);
}
