#include "daemon/worker/bridge/link/brief.hpp"

#include "daemon/worker/bridge/internal.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>

using namespace llvm;
using namespace ltod;

static_assert(std::has_unique_object_representations_v<Fact>);

BriefWriter::BriefWriter(const ModuleSummaryIndex &index,
                         const struct options &options)
    : index(index), options(options), uses(index.size()) {}

Fact &BriefWriter::addFact(uint64_t guid, uint32_t module,
                           const GlobalValueSummary &summary) {
  Fact &fact = facts.emplace_back();
  fact.guid = guid;
  fact.module = module;
  fact.live = summary.isLive();
  // Propagation has made the flag the same on every copy.
  fact.dsoLocal = index.withDSOLocalPropagation()
                      ? summary.isDSOLocal()
                      : index.getValueInfo(guid).isDSOLocal();
  if (const auto *variable = dyn_cast<GlobalVarSummary>(&summary)) {
    fact.readOnly = variable->maybeReadOnly();
    fact.writeOnly = variable->maybeWriteOnly();
  }
  return fact;
}

void BriefWriter::addUse(ValueInfo value) {
  auto [found, isNew] = uses.try_emplace(value.getRef());
  Use &use = found->second;
  if (isNew)
    use = {value.getGUID(), 0,
           value.isDSOLocal(index.withDSOLocalPropagation())};
  if (std::exchange(use.lastBrief, briefs) == briefs || !use.dsoLocal)
    return;
  Fact &fact = facts.emplace_back();
  fact.guid = use.guid;
  fact.module = NO_INPUT;
  fact.live = fact.dsoLocal = true;
}

void BriefWriter::addUses(const GlobalValueSummary &summary) {
  if (!index.isGlobalValueLive(&summary))
    return;
  for (ValueInfo value : summary.refs())
    addUse(value);
  const auto *function = dyn_cast<FunctionSummary>(&summary);
  if (!function)
    return;
  for (const auto &call : function->calls())
    addUse(call.first);
  instructions += function->instCount();
  usesTypeIds |= function->getTypeIdInfo() != nullptr;
}

void BriefWriter::writeIndex(const GVSummaryMapTy &defined,
                             const std::vector<Import> &imports) {
  ModuleToSummariesForIndexTy summaries;
  summaries[modules.front().str()] = defined;
  for (const Import &import : imports)
    summaries[import.source.str()][import.guid] =
        const_cast<GlobalValueSummary *>(import.summary);
  raw_string_ostream stream(shard);
  writeIndexToFile(index, stream, &summaries);
}

struct brief BriefWriter::write(StringRef module, const GVSummaryMapTy &defined,
                                std::vector<Import> &imports) {
  modules.assign({module});
  facts.clear();
  briefs++;
  shard.clear();
  instructions = 0;
  usesTypeIds = false;

  for (const auto &[guid, summary] : defined) {
    Fact &fact = addFact(guid, 0, *summary);
    fact.linkage = summary->linkage();
    fact.visibility = summary->getVisibility();
    fact.canAutoHide = summary->canAutoHide();
    if (const auto *function = dyn_cast<FunctionSummary>(summary)) {
      fact.readsNothing = function->fflags().ReadNone;
      fact.onlyReads = function->fflags().ReadOnly;
      fact.noRecurse = function->fflags().NoRecurse;
      fact.noUnwind = function->fflags().NoUnwind;
    }
    addUses(*summary);
  }

  size_t ownBytes = facts.size() * sizeof(Fact);

  sort(imports, [](const Import &a, const Import &b) {
    return a.source.data() == b.source.data() ? a.guid < b.guid
                                              : a.source < b.source;
  });
  for (const Import &import : imports) {
    if (modules.back().data() != import.source.data())
      modules.push_back(import.source);
    addFact(import.guid, static_cast<uint32_t>(modules.size() - 1),
            *import.summary);
    addUses(*import.summary->getBaseObject());
  }

  bool needsIndex = index.withSupportsHotColdNew() || index.hasParamAccess() ||
                    !index.stackIds().empty();
  if (needsIndex || (usesTypeIds && !index.typeIds().empty()) ||
      !index.cfiFunctionDefs().empty() || !index.cfiFunctionDecls().empty())
    writeIndex(defined, imports);
  // Old compilers always count blocks, though only sample profiles use that.
  bool sampled = digest_is_set(&options.sample_profile);
  return {span_of(facts.data(), facts.size() * sizeof(Fact)),
          toSpan(shard),
          index.getFlags(),
          sampled ? index.getBlockCount() : 0,
          needsIndex,
          ownBytes};
}

// A summary that says what the fact says, and nothing more.
static std::unique_ptr<GlobalValueSummary> summaryOf(const Fact &fact) {
  GlobalValueSummary::GVFlags flags(
      static_cast<GlobalValue::LinkageTypes>(fact.linkage),
      static_cast<GlobalValue::VisibilityTypes>(fact.visibility), false,
      fact.live, fact.dsoLocal, fact.canAutoHide,
      GlobalValueSummary::Definition);
  FunctionSummary::FFlags function{};
  function.ReadNone = fact.readsNothing;
  function.ReadOnly = fact.onlyReads;
  function.NoRecurse = fact.noRecurse;
  function.NoUnwind = fact.noUnwind;
  if (function.anyFlagSet())
    return std::unique_ptr<GlobalValueSummary>(
        new FunctionSummary(flags, 0, function, SmallVector<ValueInfo, 0>(),
                            SmallVector<FunctionSummary::EdgeTy, 0>(), {}, {},
                            {}, {}, {}, {}, {}, {}));
  GlobalVarSummary::GVarFlags variable(fact.readOnly, fact.writeOnly, false,
                                       GlobalObject::VCallVisibilityPublic);
  return std::make_unique<GlobalVarSummary>(flags, variable,
                                            SmallVector<ValueInfo, 0>());
}

Error Briefing::read(const struct job &job) {
  const struct brief &brief = job.brief;
  index = std::make_unique<ModuleSummaryIndex>(/*HaveGVs=*/false);
  if (brief.index.size)
    if (Error failure = getModuleSummaryIndex({toRef(brief.index), "index"})
                            .moveInto(index))
      return failure;
  index->setFlags(brief.index_flags);
  index->setBlockCount(brief.block_count);

  std::vector<StringRef> names;
  for (const job_module &module : ArrayRef(job.modules.at, job.modules.count)) {
    ModuleHash hash{};
    copy(toRef(module.hash).take_front(sizeof hash),
         reinterpret_cast<char *>(hash.data()));
    names.push_back(index->addModule(module.name, hash)->first());
  }

  for (size_t at = 0; at + sizeof(Fact) <= brief.facts.size;
       at += sizeof(Fact)) {
    Fact fact;
    memcpy(&fact, brief.facts.data + at, sizeof fact);
    bool owned = fact.module < names.size();
    StringRef name = owned ? names[fact.module] : "";
    ValueInfo value = index->getOrInsertValueInfo(fact.guid);
    GlobalValueSummary *summary = index->findSummaryInModule(value, name);
    if (!summary && (owned || value.getSummaryList().empty())) {
      std::unique_ptr<GlobalValueSummary> made = summaryOf(fact);
      summary = made.get();
      summary->setModulePath(name);
      index->addGlobalValueSummary(value, std::move(made));
    }
    if (fact.module == 0)
      defined[fact.guid] = summary;
    else if (owned)
      imports.addDefinition(name, fact.guid);
  }
  return Error::success();
}
