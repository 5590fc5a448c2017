#include "daemon/worker/bridge/codec/backend_index.hpp"

#include "daemon/worker/bridge/convert.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>

using namespace llvm;
using namespace ltod;

static_assert(std::has_unique_object_representations_v<Fact>);

std::string ltod::moduleId(const struct job &job, StringRef number,
                           StringRef name) {
  if (job.has_paths)
    return name.str();
  return (JOB_ID_MARK + number + ":" + name + JOB_ID_MARK).str();
}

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

IndexWriter::IndexWriter(const ModuleSummaryIndex &index,
                         const struct options &options)
    : index(index), options(options), uses(index.size()) {}

Fact &IndexWriter::addFact(uint64_t guid, uint32_t module,
                           const GlobalValueSummary &summary) {
  Fact &fact = facts.emplace_back();
  fact.guid = guid;
  fact.module = module;
  fact.live = summary.isLive();
  // Propagation has made the flag the same on every copy.
  fact.dso_local = index.withDSOLocalPropagation()
                       ? summary.isDSOLocal()
                       : index.getValueInfo(guid).isDSOLocal();
  if (const auto *variable = dyn_cast<GlobalVarSummary>(&summary)) {
    fact.read_only = variable->maybeReadOnly();
    fact.write_only = variable->maybeWriteOnly();
  }
  return fact;
}

void IndexWriter::addUse(ValueInfo value) {
  auto [found, isNew] = uses.try_emplace(value.getRef());
  Use &use = found->second;
  if (isNew)
    use = {value.getGUID(), 0,
           value.isDSOLocal(index.withDSOLocalPropagation())};
  if (std::exchange(use.lastBackend, backends) == backends || !use.dsoLocal ||
      own->contains(use.guid))
    return;
  Fact &fact = facts.emplace_back();
  fact.guid = use.guid;
  fact.module = NO_INPUT;
  fact.live = fact.dso_local = true;
}

void IndexWriter::addUses(const GlobalValueSummary &summary) {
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

void IndexWriter::writeIndex(const GVSummaryMapTy &defined,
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

struct backend_index IndexWriter::write(StringRef module,
                                        const GVSummaryMapTy &defined,
                                        std::vector<Import> &imports) {
  modules.assign({module});
  facts.clear();
  backends++;
  own = &defined;
  shard.clear();
  instructions = 0;
  usesTypeIds = false;

  for (const auto &[guid, summary] : defined) {
    Fact &fact = addFact(guid, 0, *summary);
    fact.linkage = summary->linkage();
    fact.visibility = summary->getVisibility();
    fact.can_auto_hide = summary->canAutoHide();
    if (const auto *function = dyn_cast<FunctionSummary>(summary)) {
      fact.reads_nothing = function->fflags().ReadNone;
      fact.only_reads = function->fflags().ReadOnly;
      fact.no_recurse = function->fflags().NoRecurse;
      fact.no_unwind = function->fflags().NoUnwind;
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
        .is_declaration = import.kind == GlobalValueSummary::Declaration;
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
      fact.live, fact.dso_local, fact.can_auto_hide,
      GlobalValueSummary::Definition);
  FunctionSummary::FFlags function{};
  function.ReadNone = fact.reads_nothing;
  function.ReadOnly = fact.only_reads;
  function.NoRecurse = fact.no_recurse;
  function.NoUnwind = fact.no_unwind;
  if (function.anyFlagSet())
    return std::unique_ptr<GlobalValueSummary>(
        new FunctionSummary(flags, 0, function, SmallVector<ValueInfo, 0>(),
                            SmallVector<FunctionSummary::EdgeTy, 0>(), {}, {},
                            {}, {}, {}, {}, {}, {}));
  GlobalVarSummary::GVarFlags variable(fact.read_only, fact.write_only, false,
                                       GlobalObject::VCallVisibilityPublic);
  return std::make_unique<GlobalVarSummary>(flags, variable,
                                            SmallVector<ValueInfo, 0>());
}

// LLVM imports in the order of module IDs, which must be that of the job.
static std::vector<std::string> idsOf(const struct job &job) {
  size_t width = utostr(job.modules.count).size();
  std::vector<std::string> ids;
  for (size_t i = 0; i < job.modules.count; i++) {
    std::string number = utostr(i);
    number.insert(0, width - number.size(), '0');
    ids.push_back(moduleId(job, number, job.modules.at[i].name));
  }
  return ids;
}

Error BackendIndex::read(const struct job &job) {
  const struct backend_index &given = job.index;
  index = std::make_unique<ModuleSummaryIndex>(/*HaveGVs=*/false);
  if (given.shard.size)
    if (Error failure = getModuleSummaryIndex({toRef(given.shard), "index"})
                            .moveInto(index))
      return failure;
  index->setFlags(given.flags);
  index->setBlockCount(given.block_count);

  ArrayRef modules(job.modules.at, job.modules.count);
  std::vector<std::string> wanted = idsOf(job);
  StringMap<StringRef> renamed;
  for (const auto &[module, id] : zip(modules, wanted))
    renamed[moduleId(job, "", module.name)] = id;
  renameModules(*index, renamed);
  for (const auto &[module, id] : zip(modules, wanted)) {
    ModuleHash hash{};
    copy(toRef(module.hash).take_front(sizeof hash),
         reinterpret_cast<char *>(hash.data()));
    ids.push_back(index->addModule(id, hash)->first());
  }

  for (size_t at = 0; at + sizeof(Fact) <= given.facts.size;
       at += sizeof(Fact)) {
    Fact fact;
    memcpy(&fact, given.facts.data + at, sizeof fact);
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
    else if (owned && fact.is_declaration)
      imports.maybeAddDeclaration(name, fact.guid);
    else if (owned)
      imports.addDefinition(name, fact.guid);
  }
  return Error::success();
}
