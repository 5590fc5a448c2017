#include "daemon/worker/bridge/api/thin_link.h"

#include "daemon/worker/bridge/api/link.hpp"
#include "daemon/worker/bridge/codec/backend_index.hpp"
#include "daemon/worker/bridge/internals/private_members.hpp"

#include <llvm/Transforms/Utils/SplitModule.h>

using namespace llvm;
using namespace ltod;

namespace {

// Hands the description of one backend to the caller.
class Describer {
public:
  Describer(const struct bridge_link &link, const ModuleSummaryIndex &index)
      : link(link), index(index), writer(index, link.job->options) {}

  void describe(uint32_t task, StringRef module, const GVSummaryMapTy &defined,
                std::vector<Import> &imports) {
    for (Import &import : imports)
      import.rank = link.job->modules.at[inputs.lookup(import.source)].rank;
    struct bridge_backend backend = {};
    backend.task = task;
    backend.index = writer.write(module, defined, imports);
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
  IndexWriter writer;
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
      describer.inputs[moduleId(*link.job, "", link.names[i])] = i;
  }

  Error start(unsigned task, BitcodeModule module,
              const FunctionImporter::ImportMapTy &importList,
              const FunctionImporter::ExportSetTy &,
              const std::map<GlobalValue::GUID, GlobalValue::LinkageTypes> &,
              MapVector<StringRef, BitcodeModule> &) override {
    std::vector<Import> imports;
    for (const auto &[source, guid, kind] : importList) {
      const auto &[name, defined] = *ModuleToDefinedGVSummaries.find(source);
      imports.push_back({name, defined.lookup(guid), guid, kind});
    }
    StringRef name = module.getModuleIdentifier();
    describer.describe(task, name, ModuleToDefinedGVSummaries.at(name),
                       imports);
    return Error::success();
  }

private:
  Describer describer;
};

Error addInput(lto::LTO &lto, const struct bridge_file &file, StringRef name,
               struct span bits) {
  // The copy shares the symbol table, and needs only its modules renamed.
  auto input = std::make_unique<lto::InputFile>(*file.input);
  for (BitcodeModule &module : modulesOf(*input))
    setModuleId(module, name);
  auto resolutions = resolutionsOf(*input, bits);
  if (!resolutions)
    return resolutions.takeError();
  return lto.add(std::move(input), *resolutions);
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

// LLVM keeps the order of uses in a whole module, and loses it in a partition.
void passPartitions(const struct bridge_link &link, Module &module) {
  uint32_t count = link.job->options.partitions;
  uint32_t task = 0;
  auto pass = [&](Module &part) {
    g_autoptr(GBytes) bitcode = bridge_module_write(wrap(&part), count <= 1);
    link.on_partition(link.context, task++, span_of_bytes(bitcode));
  };
  if (count <= 1)
    pass(module);
  else
    SplitModule(module, count, [&](auto part) { pass(*part); });
}

Error runLink(lto::Config &config, const struct bridge_link &link) {
  const struct job &job = *link.job;
  if (link.on_partition)
    config.PostOptModuleHook = [&link](unsigned, const Module &module) {
      passPartitions(link, const_cast<Module &>(module));
      return false;
    };
  std::vector<std::string> ids(job.modules.count);
  lto::LTO lto(std::move(config), describingBackend(link),
               std::max(job.options.partitions, 1U), kindOf(job.options));
  for (uint32_t i = 0; i < job.modules.count; i++) {
    link.on_read(i);
    ids[i] = moduleId(job, "", link.names[i]);
    if (Error failure = addInput(lto, *link.files[i], ids[i],
                                 job.modules.at[i].resolutions))
      return failure;
  }
  link.on_read(NO_INPUT);
  return lto.run(objectStreams(link.on_object, link.context));
}

} // namespace

int bridge_link(struct bridge *bridge, const struct bridge_link *link,
                struct error *err) {
  return report(runLink(bridge->config, *link), err);
}

int bridge_read_shard(const struct bridge_link *link, uint32_t task,
                      struct span shard_index, struct error *err) {
  const struct shard &shard = link->job->shards.at[task];
  std::vector<std::string> ids;
  for (const char *name : ArrayRef(link->names, shard.sources.count))
    ids.push_back(moduleId(*link->job, "", name));
  auto parsed = readShard(shard_index, ids);
  if (!parsed)
    return report(parsed.takeError(), err);
  ModuleSummaryIndex &index = **parsed;
  if (index.skipModuleByDistributedBackend())
    return 0;

  Describer describer(*link, index);
  StringRef own;
  for (size_t i = 0; i < shard.sources.count; i++) {
    StringRef name = index.addModule(ids[i])->first();
    describer.inputs[name] = shard.sources.at[i];
    if (shard.sources.at[i] == shard.input)
      own = name;
  }

  GVSummaryMapTy defined;
  std::vector<Import> imports;
  FunctionSummary unknown = FunctionSummary::makeDummyFunctionSummary(
      SmallVector<FunctionSummary::EdgeTy, 0>());
  for (const auto &[guid, value] : index)
    for (const auto &summary : value.getSummaryList()) {
      // A shard leaves out what an imported alias stands for.
      auto *alias = dyn_cast<AliasSummary>(summary.get());
      if (ValueInfo self = index.getValueInfo(guid);
          alias && !alias->hasAliasee())
        alias->setAliasee(self, &unknown);
      if (summary->modulePath() == own)
        defined[guid] = summary.get();
      else
        imports.push_back({summary->modulePath(), summary.get(), guid,
                           summary->importType()});
    }
  describer.describe(task, own, defined, imports);
  return 0;
}
