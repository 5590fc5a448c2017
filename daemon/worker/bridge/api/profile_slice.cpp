// Cuts out of a sample profile what the loader can use for one module.
//
// The loader reads four things: the samples of the module's functions, the
// summary, the symbol list, and the call graph of all that it has loaded. The
// graph sets the order of the functions, which matters because the samples of
// an inlined call that is not inlined again go to its callee. A slice lacks
// most of the graph, so it dictates the order instead.
#include "daemon/worker/bridge/api/samples.hpp"

#include <llvm/ProfileData/ProfileCommon.h>

#include <unordered_set>

using namespace llvm;
using namespace llvm::sampleprof;
using namespace ltod;

struct bridge_slicer {
  struct sample_traits traits;
  Samples samples;
  const Ranks *ranks = nullptr; // Unless they depend on the module.
  std::unique_ptr<ProfileSymbolList> symbols;
  std::unordered_set<uint64_t> mentioned; // All names, if there are symbols.
};

static Error open(struct bridge_slicer &slicer, struct span indexed) {
  Samples &samples = slicer.samples;
  if (Error failure = samples.read(
          MemoryBuffer::getMemBuffer(toRef(indexed), "", false), true))
    return failure;
  SampleProfileReader &reader = *samples.reader;
  slicer.symbols = reader.getProfileSymbolList();
  if (slicer.symbols)
    for (FunctionId name : *reader.getNameTable())
      slicer.mentioned.insert(name.getHashCode());
  if (slicer.traits.flags & SAMPLES_INDEXED)
    return Error::success();
  if (Error failure = samples.check(reader.read({orderName})))
    return failure;
  static const Ranks none;
  auto ranks = reader.getSamplesFor(orderName)->findCallTargetMapAt(0, 0);
  slicer.ranks = ranks ? &*ranks : &none;
  return Error::success();
}

int bridge_slicer_new(struct span indexed, const struct sample_traits *traits,
                      struct bridge_slicer **out, struct error *err) {
  auto slicer = std::make_unique<struct bridge_slicer>();
  slicer->traits = *traits;
  if (report(open(*slicer, indexed), err) < 0)
    return -1;
  *out = slicer.release();
  return 0;
}

// Leaves the module a summary with only what the optimizer reads. The rest
// changes with any sample of any function.
static void setSummary(Module &module, struct sample_traits traits) {
  bool partial = traits.flags & SAMPLES_PARTIAL;
  double ratio = 0;
  if (Metadata *present = module.getProfileSummary(/*IsCS=*/false)) {
    std::unique_ptr<ProfileSummary> own(ProfileSummary::getFromMD(present));
    if (!own || own->getKind() != ProfileSummary::PSK_Sample ||
        !readThresholds(*own, traits))
      return;
    partial = own->isPartialProfile();
    ratio = own->getPartialProfileRatio();
  }
  uint64_t workingSet = partial ? traits.working_set : 0;
  for (uint64_t limit : {ProfileSummaryLargeWorkingSetSizeThreshold.getValue(),
                         ProfileSummaryHugeWorkingSetSizeThreshold.getValue()})
    if (traits.working_set > limit)
      workingSet = std::max(workingSet, limit + 1);
  ProfileSummary summary(ProfileSummary::PSK_Sample,
                         {{hotCutoff, traits.hot_count, workingSet},
                          {coldCutoff, traits.cold_count, workingSet}},
                         0, 0, 0, 0, 0, 0, partial, ratio);
  module.setProfileSummary(summary.getMD(module.getContext()),
                           ProfileSummary::PSK_Sample);
}

namespace {

class Slice {
public:
  Slice(struct bridge_slicer &slicer, Module &module)
      : slicer(slicer), module(module) {
    for (const Function &function : module)
      if (!function.isDeclaration() &&
          function.hasFnAttribute("use-sample-profile"))
        annotated.push_back(&function);
  }

  Expected<GBytes *> cut();

private:
  Error load(const DenseSet<StringRef> &names, SampleProfileMap &out);
  void noteSampled(const FunctionSamples &function);
  void dictateOrder(const Ranks &ranks);
  void listColdFunctions();

  struct bridge_slicer &slicer;
  Module &module;
  std::vector<const Function *> annotated; // By the loader.
  SampleProfileMap profiles;
  std::unordered_set<uint64_t> sampled; // On their own or where inlined.
  ProfileSymbolList cold;
};

Error Slice::load(const DenseSet<StringRef> &names, SampleProfileMap &out) {
  SampleProfileReader &reader = *slicer.samples.reader;
  if (Error failure = slicer.samples.check(reader.read(names)))
    return failure;
  // The order of the names reaches the bytes of the slice.
  std::vector<StringRef> sorted(names.begin(), names.end());
  sort(sorted);
  for (StringRef name : sorted)
    if (const FunctionSamples *samples = reader.getSamplesFor(name))
      out.create(samples->getContext()) = *samples;
  return Error::success();
}

void Slice::noteSampled(const FunctionSamples &function) {
  sampled.insert(function.getFunction().getHashCode());
  for (const auto &[place, inlined] : function.getCallsiteSamples())
    for (const auto &[name, callee] : inlined)
      noteSampled(callee);
}

// Joins the functions in a ring of calls that outweigh all others, but for the
// last. The loader goes through a cycle along its heaviest calls.
void Slice::dictateOrder(const Ranks &ranks) {
  constexpr uint64_t heaviest = UINT64_C(1) << 62;
  uint32_t flags = slicer.traits.flags;
  std::map<uint64_t, FunctionId> ring;
  auto add = [&](StringRef name) {
    if (auto found = ranks.find(getRepInFormat(name)); found != ranks.end())
      ring[found->second] = found->first;
  };
  for (const auto &[hash, function] : profiles)
    noteSampled(function);
  for (const Function *function : annotated) {
    StringRef name = FunctionSamples::getCanonicalFnName(*function);
    if (!sampled.count(MD5Hash(name)))
      continue;
    add(name);
    // A function that the graph also has by its full name is annotated twice.
    if ((flags & SAMPLES_PROMOTED_NAMES) ||
        !function->getName().contains(".llvm."))
      add(function->getName());
  }

  FunctionSamplesMap &members =
      addOrder(profiles, flags).functionSamplesAt({0, 0});
  for (auto at = ring.begin(); at != ring.end(); ++at) {
    bool isLast = std::next(at) == ring.end();
    FunctionSamples &member = members[at->second];
    member.setFunction(at->second);
    member.addCalledTargetSamples(
        0, 0, (isLast ? ring.begin() : std::next(at))->second,
        isLast ? 1 : heaviest);
  }
  // The reader loads only the functions that the module names.
  if (!ring.empty())
    module.getOrInsertFunction(orderName, Type::getVoidTy(module.getContext()));
}

// A function is cold if the profiled program had it and no sample mentions it.
void Slice::listColdFunctions() {
  cold.add(orderName); // An empty list would be no list.
  for (const Function *function : annotated)
    if (slicer.symbols->contains(function->getName()) &&
        !slicer.mentioned.count(
            MD5Hash(FunctionSamples::getCanonicalFnName(*function))))
      cold.add(function->getName());
}

Expected<GBytes *> Slice::cut() {
  DenseSet<StringRef> names;
  for (const Function *function : annotated)
    names.insert(FunctionSamples::getCanonicalFnName(*function));
  if (Error failure = load(names, profiles))
    return failure;
  if (slicer.ranks) {
    dictateOrder(*slicer.ranks);
  } else {
    SampleProfileMap seen;
    for (const Function &function : module)
      names.insert(FunctionSamples::getCanonicalFnName(function));
    if (Error failure = load(names, seen))
      return failure;
    dictateOrder(ranksOf(seen));
  }
  if (slicer.symbols)
    listColdFunctions();
  setSummary(module, slicer.traits);
  return writeIndexed(profiles, slicer.traits.flags,
                      slicer.symbols ? &cold : nullptr);
}

} // namespace

int bridge_slicer_cut(struct bridge_slicer *slicer, LLVMModuleRef module,
                      GBytes **slice, struct error *err) {
  return report(Slice(*slicer, *unwrap(module)).cut().moveInto(*slice), err);
}
