// Reads what a link needs to know of a whole profile.
#include "daemon/worker/bridge/api/samples.hpp"
#include "daemon/worker/bridge/internals/private_members.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Object/IRSymtab.h>
#include <llvm/ProfileData/InstrProfReader.h>
#include <llvm/ProfileData/ProfileCommon.h>
#include <llvm/ProfileData/SampleProfWriter.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Transforms/IPO/ProfiledCallGraph.h>
#include <llvm/Transforms/IPO/SampleProfile.h>

using namespace llvm;
using namespace llvm::sampleprof;
using namespace ltod;

static void keepComplaint(const DiagnosticInfo *info, void *complaint) {
  const auto *about = dyn_cast<DiagnosticInfoSampleProfile>(info);
  if (!about || info->getSeverity() != DS_Error)
    return;
  std::string line = "line " + utostr(about->getLineNum()) + ": ";
  *static_cast<std::string *>(complaint) =
      (about->getLineNum() ? line : "") + about->getMsg().str();
}

Error Samples::check(std::error_code failure) {
  if (!failure)
    return Error::success();
  return createStringError(complaint.empty() ? failure.message() : complaint);
}

Error Samples::read(std::unique_ptr<MemoryBuffer> buffer, bool lazily) {
  context.setDiagnosticHandlerCallBack(keepComplaint, &complaint);
  auto made =
      SampleProfileReader::create(buffer, context, *vfs::getRealFileSystem());
  if (!made)
    return check(made.getError());
  reader = std::move(*made);
  reader->setSkipFlatProf(true); // As in a thin backend.
  if (lazily)
    reader->setModule(&nothing);
  return check(reader->read());
}

// This follows SampleProfileLoader::buildFunctionOrder, which LLVM keeps to
// itself.
Ranks ltod::ranksOf(SampleProfileMap &profiles) {
  ProfiledCallGraph graph(profiles);
  Ranks ranks;
  uint64_t rank = UINT32_MAX;
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    scc_member_iterator<ProfiledCallGraph *> members(*component);
    for (ProfiledCallGraphNode *node : *members)
      if (node != graph.getEntryNode())
        ranks[node->Name] = rank--;
  }
  return ranks;
}

bool ltod::readThresholds(ProfileSummary &summary, struct sample_traits &out) {
  const SummaryEntryVector &entries = summary.getDetailedSummary();
  if (entries.empty() || entries.back().Cutoff < coldCutoff)
    return false;
  const ProfileSummaryEntry &hot =
      ProfileSummaryBuilder::getEntryForPercentile(entries, hotCutoff);
  out.hot_count = hot.MinCount;
  out.working_set = hot.NumCounts;
  out.cold_count =
      ProfileSummaryBuilder::getEntryForPercentile(entries, coldCutoff)
          .MinCount;
  return true;
}

FunctionSamples &ltod::addOrder(SampleProfileMap &profiles, uint32_t flags) {
  FunctionSamples &order = profiles.create(SampleContext(orderName));
  // The writer sets the flag if it sees such a name.
  if (flags & SAMPLES_UNIQUE_SUFFIXES)
    order.addCalledTargetSamples(1, 0, FunctionId(FunctionSamples::UniqSuffix),
                                 1);
  return order;
}

Expected<GBytes *> ltod::writeIndexed(const SampleProfileMap &profiles,
                                      uint32_t flags,
                                      ProfileSymbolList *symbols) {
  SmallVector<char, 0> buffer;
  std::unique_ptr<raw_ostream> stream =
      std::make_unique<raw_svector_ostream>(buffer);
  auto writer = SampleProfileWriter::create(stream, SPF_Ext_Binary);
  if (!writer)
    return errorCodeToError(writer.getError());
  if (flags & SAMPLES_HASHED_NAMES)
    (*writer)->setUseMD5();
  (*writer)->setProfileSymbolList(symbols);
  if (std::error_code failure = (*writer)->write(profiles))
    return errorCodeToError(failure);
  writer->reset();
  return toBytes(std::move(buffer));
}

static uint32_t flagsOfName(FunctionId name) {
  return name.isStringRef() && name.stringRef().contains(".llvm.")
             ? SAMPLES_PROMOTED_NAMES
             : 0U;
}

static uint32_t flagsOf(const FunctionSamples &function) {
  uint32_t flags = flagsOfName(function.getFunction());
  if (function.getContext().getAllAttributes())
    flags |= SAMPLES_UNUSUAL;
  for (const auto &[place, record] : function.getBodySamples())
    for (const auto &[target, count] : record.getCallTargets())
      flags |= flagsOfName(target);
  for (const auto &[place, inlined] : function.getCallsiteSamples())
    for (const auto &[name, callee] : inlined)
      flags |= flagsOf(callee);
  return flags;
}

static bool listsPromotedNames(SampleProfileReader &reader) {
  std::string names;
  raw_string_ostream stream(names);
  std::unique_ptr<ProfileSymbolList> list = reader.getProfileSymbolList();
  return list && (list->write(stream) || StringRef(names).contains(".llvm."));
}

static struct sample_traits traitsOf(SampleProfileReader &reader) {
  struct sample_traits traits = {};
  bool hasThresholds = readThresholds(reader.getSummary(), traits);
  const std::pair<bool, sample_flag> facts[] = {
      {reader.profileIsCS(), SAMPLES_CONTEXT_SENSITIVE},
      {reader.profileIsProbeBased(), SAMPLES_PROBE_BASED},
      {reader.profileIsPreInlined(), SAMPLES_PREINLINED},
      {reader.profileIsFS(), SAMPLES_FLOW_SENSITIVE},
      {!hasThresholds || hasAttributes(reader), SAMPLES_UNUSUAL},
      {reader.useMD5() && FunctionSamples::HasUniqSuffix, SAMPLES_UNUSUAL},
      {reader.getFormat() == SPF_Ext_Binary, SAMPLES_INDEXED},
      {reader.useMD5(), SAMPLES_HASHED_NAMES},
      {FunctionSamples::HasUniqSuffix, SAMPLES_UNIQUE_SUFFIXES},
      {listsPromotedNames(reader), SAMPLES_PROMOTED_NAMES},
      {reader.getSummary().isPartialProfile(), SAMPLES_PARTIAL}};
  for (auto [holds, flag] : facts)
    traits.flags |= holds ? flag : 0;
  for (const auto &[hash, function] : reader.getProfiles())
    traits.flags |= flagsOf(function);
  if (traits.flags & SAMPLES_INDEXED)
    for (FunctionId name : *reader.getNameTable())
      traits.flags |= flagsOfName(name);
  return traits;
}

namespace {

// Sums the samples of each function, which may have many records.
class Totals {
public:
  explicit Totals(struct arena *arena) : arena(arena) {}

  void add(FunctionId name, uint64_t samples) {
    struct profiled_function &total = totals[name.getHashCode()];
    if (!total.name)
      total = {arena_text(arena, toSpan(name.str())), name.getHashCode()};
    total.samples = SaturatingAdd(total.samples, samples);
  }

  void moveTo(struct profiled_functions &out) {
    out.list.at = static_cast<struct profiled_function *>(
        arena_alloc(arena, totals.size(), sizeof *out.list.at));
    out.list.count = 0;
    for (const auto &[guid, total] : totals)
      out.list.at[out.list.count++] = total;
  }

private:
  struct arena *arena;
  std::unordered_map<uint64_t, struct profiled_function> totals;
};

} // namespace

int bridge_samples_read(struct span profile, struct arena *arena,
                        struct sample_traits *traits,
                        struct profiled_functions *functions, GBytes **indexed,
                        struct error *err) {
  Samples samples;
  FunctionSamples::HasUniqSuffix = true; // Only an indexed profile says.
  // The readers of the other formats need a copy that ends with a zero.
  auto buffer = MemoryBuffer::getMemBuffer(toRef(profile), "", false);
  bool isIndexed = profile.size > 2 * sizeof(uint64_t) &&
                   SampleProfileReaderExtBinary::hasFormat(*buffer);
  if (!isIndexed)
    buffer = MemoryBuffer::getMemBufferCopy(toRef(profile));
  if (report(samples.read(std::move(buffer), isIndexed), err) < 0)
    return -1;
  if (!hasSummary(*samples.reader))
    return error_set(err, "it has no summary");
  *traits = traitsOf(*samples.reader);
  SampleProfileMap &profiles = samples.reader->getProfiles();
  Totals totals(arena);
  for (const auto &[hash, function] : profiles)
    totals.add(function.getFunction(), function.getTotalSamples());
  auto add = [&](FunctionId name, uint64_t total) { totals.add(name, total); };
  if (isIndexed &&
      report(samples.check(visitTotals(*samples.reader, add)), err) < 0)
    return -1;
  totals.moveTo(*functions);
  if (traits->flags & (SAMPLES_INDEXED | SAMPLES_INDIVISIBLE))
    return 0;

  // The loader would see the whole call graph, so the copy keeps its order.
  Ranks ranks = ranksOf(profiles);
  FunctionSamples &order = addOrder(profiles, traits->flags);
  for (const auto &[name, rank] : ranks)
    order.addCalledTargetSamples(0, 0, name, rank);
  return report(
      writeIndexed(profiles, traits->flags, nullptr).moveInto(*indexed), err);
}

int bridge_counts_read(struct span profile, struct arena *arena,
                       struct profiled_functions *functions,
                       struct error *err) {
  auto reader = IndexedInstrProfReader::create(
      MemoryBuffer::getMemBufferCopy(toRef(profile)));
  if (!reader)
    return report(reader.takeError(), err);
  // Of a profile that has both kinds of record, a link uses only one.
  bool contextSensitive = (*reader)->hasCSIRLevelProfile();
  Totals totals(arena);
  if ((*reader)->getSummary(contextSensitive).getNumFunctions())
    for (const NamedInstrProfRecord &record : **reader)
      if (!contextSensitive ||
          NamedInstrProfRecord::hasCSFlagInHash(record.Hash))
        for (uint64_t count : record.Counts)
          totals.add(FunctionId(record.Name), count);
  totals.moveTo(*functions);
  return (*reader)->hasError() ? report((*reader)->getError(), err) : 0;
}

void bridge_samples_adopt(const struct sample_traits *traits) {
  uint32_t flags = traits->flags;
  FunctionSamples::ProfileIsCS = flags & SAMPLES_CONTEXT_SENSITIVE;
  FunctionSamples::ProfileIsProbeBased = flags & SAMPLES_PROBE_BASED;
  FunctionSamples::ProfileIsPreInlined = flags & SAMPLES_PREINLINED;
  FunctionSamples::ProfileIsFS = flags & SAMPLES_FLOW_SENSITIVE;
  FunctionSamples::UseMD5 = flags & SAMPLES_HASHED_NAMES;
  FunctionSamples::HasUniqSuffix = flags & SAMPLES_UNIQUE_SUFFIXES;
}

void bridge_samples_tune(const char *path) {
  Samples quiet;
  quiet.context.setDiagnosticHandlerCallBack(keepComplaint, &quiet.complaint);
  FunctionAnalysisManager functions;
  ModuleAnalysisManager modules;
  modules.registerPass([] { return PassInstrumentationAnalysis(); });
  modules.registerPass([] { return LazyCallGraphAnalysis(); });
  modules.registerPass([] { return ProfileSummaryAnalysis(); });
  modules.registerPass(
      [&] { return FunctionAnalysisManagerModuleProxy(functions); });
  SampleProfileLoaderPass(path, "", ThinOrFullLTOPhase::ThinLTOPostLink)
      .run(quiet.nothing, modules);
}

uint64_t bridge_name_guid(struct span name) {
  return MD5Hash(toRef(name));
}

void bridge_each_function(struct span bitcode,
                          void (*visit)(uint64_t guid, void *context),
                          void *context) {
  auto contents =
      expectedToOptional(getBitcodeFileContents({toRef(bitcode), ""}));
  auto table = contents ? expectedToOptional(irsymtab::readBitcode(*contents))
                        : std::nullopt;
  if (!table)
    return;
  for (const irsymtab::Reader::SymbolRef &symbol : table->TheReader.symbols()) {
    if (symbol.isUndefined() || !symbol.isExecutable())
      continue;
    StringRef name = symbol.getName();
    visit(MD5Hash(name), context);
    if (name.contains('.'))
      for (const char *policy : {"selected", "all"})
        visit(MD5Hash(FunctionSamples::getCanonicalFnName(name, policy)),
              context);
  }
}
