#include "daemon/worker/bridge/codec/brief.hpp"

#include "daemon/worker/bridge/internal.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>

using namespace llvm;
using namespace ltod;

static_assert(std::has_unique_object_representations_v<Fact>);

void ltod::renameModules(ModuleSummaryIndex &index,
                         const StringMap<StringRef> &names) {
  StringMap<ModuleHash> before = std::exchange(index.modulePaths(), {});
  StringMap<StringRef> renamed;
  for (const auto &[path, hash] : before)
    renamed[path] =
        index.addModule(names.contains(path) ? names.at(path) : path, hash)
            ->first();
  for (const auto &[guid, value] : index)
    for (const auto &summary : value.getSummaryList())
      summary->setModulePath(renamed.lookup(summary->modulePath()));
}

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

// Stack safety asks what each callee does with its parameters.
static void addCallees(ModuleToSummariesForIndexTy &summaries) {
  std::vector<ValueInfo> callees;
  for (const auto &[module, values] : summaries)
    for (const auto &[guid, summary] : values)
      if (auto *function = dyn_cast<FunctionSummary>(summary->getBaseObject()))
        append_range(callees, make_first_range(function->calls()));
  while (!callees.empty()) {
    ValueInfo callee = callees.back();
    callees.pop_back();
    for (const auto &summary : callee.getSummaryList()) {
      bool isNew = summaries[summary->modulePath().str()]
                       .try_emplace(callee.getGUID(), summary.get())
                       .second;
      if (auto *alias = dyn_cast<AliasSummary>(summary.get()); alias && isNew)
        callees.push_back(alias->getAliaseeVI());
    }
  }
}

void BriefWriter::writeIndex(const GVSummaryMapTy &defined,
                             const std::vector<Import> &imports) {
  ModuleToSummariesForIndexTy summaries;
  summaries[modules.front().str()] = defined;
  for (const Import &import : imports)
    summaries[import.source.str()][import.guid] =
        const_cast<GlobalValueSummary *>(import.summary);
  if (index.hasParamAccess())
    addCallees(summaries);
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
    return std::tie(a.rank, a.guid) < std::tie(b.rank, b.guid);
  });
  for (const Import &import : imports) {
    if (modules.back().data() != import.source.data())
      modules.push_back(import.source);
    addFact(import.guid, static_cast<uint32_t>(modules.size() - 1),
            *import.summary)
        .isDeclaration = import.kind == GlobalValueSummary::Declaration;
    if (import.kind == GlobalValueSummary::Definition)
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

// LLVM imports in the order of module IDs, which must be that of the job. Its
// messages show the IDs, so names that are in order stay as they are.
static std::vector<std::string> idsOf(ArrayRef<job_module> modules) {
  std::vector<std::string> ids;
  for (const job_module &module : modules)
    ids.emplace_back(module.name);
  if (ids.empty() || is_sorted(drop_begin(ids)))
    return ids;
  size_t width = utostr(ids.size()).size();
  for (size_t i = 1; i < ids.size(); i++) {
    std::string number = utostr(i);
    ids[i].insert(0, "#" + std::string(width - number.size(), '0') + number +
                         " ");
    if (ids[i] == ids[0])
      ids[i] += ' ';
  }
  return ids;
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

  ArrayRef modules(job.modules.at, job.modules.count);
  std::vector<std::string> wanted = idsOf(modules);
  StringMap<StringRef> renamed;
  for (const auto &[module, id] : zip(modules, wanted))
    renamed[module.name] = id;
  renameModules(*index, renamed);
  for (const auto &[module, id] : zip(modules, wanted)) {
    ModuleHash hash{};
    copy(toRef(module.hash).take_front(sizeof hash),
         reinterpret_cast<char *>(hash.data()));
    ids.push_back(index->addModule(id, hash)->first());
  }

  for (size_t at = 0; at + sizeof(Fact) <= brief.facts.size;
       at += sizeof(Fact)) {
    Fact fact;
    memcpy(&fact, brief.facts.data + at, sizeof fact);
    bool owned = fact.module < ids.size();
    StringRef name = owned ? ids[fact.module] : "";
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
    else if (owned && fact.isDeclaration)
      imports.maybeAddDeclaration(name, fact.guid);
    else if (owned)
      imports.addDefinition(name, fact.guid);
  }
  return Error::success();
}
