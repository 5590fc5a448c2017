#include "daemon/worker/bridge/codec/summaries.hpp"

#include <llvm/ADT/bit.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <numeric>

using namespace llvm;
using namespace ltod;

bool FlatSummary::add(const GlobalValueSummary &summary,
                      const Positions &positions) {
  Definition made = {summary.getSummaryKind(),
                     summary.flags(),
                     {},
                     {false, false, false, GlobalObject::VCallVisibilityPublic},
                     summary.getOriginalName(),
                     0,
                     NONE,
                     static_cast<uint32_t>(refs.size()),
                     static_cast<uint32_t>(summary.refs().size()),
                     static_cast<uint32_t>(calls.size()),
                     0};
  for (ValueInfo ref : summary.refs())
    refs.push_back(
        {positions.at(ref.getGUID()), ref.isReadOnly(), ref.isWriteOnly()});
  // The slots of virtual tables are left out: only type tests consult them.
  if (const auto *variable = dyn_cast<GlobalVarSummary>(&summary))
    made.variableFlags = variable->varflags();
  if (const auto *alias = dyn_cast<AliasSummary>(&summary))
    made.aliasee = positions.at(alias->getAliaseeGUID());
  const auto *function = dyn_cast<FunctionSummary>(&summary);
  if (function) {
    made.functionFlags = function->fflags();
    made.instructions = function->instCount();
    made.callCount = static_cast<uint32_t>(function->calls().size());
    for (const auto &[callee, info] : function->calls())
      calls.push_back({positions.at(callee.getGUID()), info});
  }
  definitions.push_back(made);
  return !function ||
         (!function->getTypeIdInfo() && function->paramAccesses().empty() &&
          function->callsites().empty() && function->allocs().empty());
}

std::unique_ptr<FlatSummary> FlatSummary::read(BitcodeModule module) {
  auto parsed = expectedToStdOptional(module.getSummary());
  if (!parsed)
    return nullptr;
  const ModuleSummaryIndex &index = **parsed;
  if (index.getFlags() || !index.typeIds().empty() ||
      !index.stackIds().empty() || index.modulePaths().size() != 1)
    return nullptr;
  auto flat = std::make_unique<FlatSummary>();
  flat->hash = index.modulePaths().begin()->second;
  flat->blockCount = index.getBlockCount();
  Positions positions;
  for (const auto &[guid, info] : index) {
    positions[guid] = static_cast<uint32_t>(flat->values.size());
    flat->values.push_back({guid, info.U.Name, NONE});
  }
  for (const auto &[guid, info] : index)
    for (const auto &summary : info.getSummaryList()) {
      uint32_t &definition = flat->values[positions.at(guid)].definition;
      if (definition != NONE || !flat->add(*summary, positions))
        return nullptr;
      definition = static_cast<uint32_t>(flat->definitions.size() - 1);
    }
  return flat;
}

std::unique_ptr<GlobalValueSummary>
FlatSummary::build(const Definition &definition,
                   const ValueInfo *combined) const {
  if (definition.kind == GlobalValueSummary::AliasKind)
    return std::make_unique<AliasSummary>(definition.flags);
  SmallVector<ValueInfo, 0> used;
  used.reserve(definition.refCount);
  for (Ref ref :
       ArrayRef(refs).slice(definition.firstRef, definition.refCount)) {
    used.push_back(combined[ref.value]);
    if (ref.readOnly)
      used.back().setReadOnly();
    if (ref.writeOnly)
      used.back().setWriteOnly();
  }
  if (definition.kind == GlobalValueSummary::GlobalVarKind)
    return std::make_unique<GlobalVarSummary>(
        definition.flags, definition.variableFlags, std::move(used));
  SmallVector<FunctionSummary::EdgeTy, 0> called;
  called.reserve(definition.callCount);
  for (Call call :
       ArrayRef(calls).slice(definition.firstCall, definition.callCount))
    called.emplace_back(combined[call.value], call.info);
  return std::unique_ptr<GlobalValueSummary>(new FunctionSummary(
      definition.flags, definition.instructions, definition.functionFlags,
      std::move(used), std::move(called), {}, {}, {}, {}, {}, {}, {}, {}));
}

namespace {

// One module's mention of a GUID.
struct Mention {
  uint64_t guid;
  uint32_t module;
  uint32_t value;

  bool operator<(const Mention &other) const {
    return std::tie(guid, module) < std::tie(other.guid, other.module);
  }
};

// GUIDs are hashes, so their first bits spread them evenly over buckets.
std::vector<Mention> sorted(const std::vector<Mention> &mentions) {
  int bits = std::max(bit_width(mentions.size() / 2), 1);
  int shift = std::numeric_limits<uint64_t>::digits - bits;
  std::vector<uint32_t> ends((size_t{1} << bits) + 1);
  for (const Mention &mention : mentions)
    ends[(mention.guid >> shift) + 1]++;
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Mention> out(mentions.size());
  for (const Mention &mention : mentions)
    out[ends[mention.guid >> shift]++] = mention;
  Mention *start = out.data();
  for (uint32_t end : ends) {
    if (!std::is_sorted(start, out.data() + end))
      std::sort(start, out.data() + end);
    start = out.data() + end;
  }
  return out;
}

} // namespace

void FlatSummary::combine(ArrayRef<const FlatSummary *> summaries,
                          const char *const *names, ModuleSummaryIndex &index) {
  std::vector<StringRef> paths;
  std::vector<size_t> firstValue;
  std::vector<Mention> mentions;
  for (uint32_t module = 0; module < summaries.size(); module++) {
    const FlatSummary &summary = *summaries[module];
    paths.push_back(index.addModule(names[module], summary.hash)->first());
    index.addBlockCount(summary.blockCount);
    firstValue.push_back(mentions.size());
    for (uint32_t value = 0; value < summary.values.size(); value++)
      mentions.push_back({summary.values[value].guid, module, value});
  }
  mentions = sorted(mentions);

  std::vector<ValueInfo> combined(mentions.size());
  ValueInfo last;
  for (const Mention &at : mentions) {
    if (!last || last.getGUID() != at.guid)
      last = index.getOrInsertValueInfo(
          at.guid, summaries[at.module]->values[at.value].name);
    combined[firstValue[at.module] + at.value] = last;
  }

  std::vector<std::pair<AliasSummary *, ValueInfo>> aliases;
  for (const Mention &at : mentions) {
    const FlatSummary &summary = *summaries[at.module];
    uint32_t position = summary.values[at.value].definition;
    if (position == NONE)
      continue;
    const Definition &definition = summary.definitions[position];
    const ValueInfo *own = &combined[firstValue[at.module]];
    std::unique_ptr<GlobalValueSummary> made = summary.build(definition, own);
    made->setModulePath(paths[at.module]);
    made->setOriginalName(definition.originalName);
    if (auto *alias = dyn_cast<AliasSummary>(made.get()))
      aliases.emplace_back(alias, own[definition.aliasee]);
    index.addGlobalValueSummary(own[at.value], std::move(made));
  }
  for (auto &[alias, aliasee] : aliases)
    alias->setAliasee(aliasee,
                      index.findSummaryInModule(aliasee, alias->modulePath()));
}

BitcodeModule FlatSummary::emptyModule(StringRef name) {
  static const std::string bitcode = [] {
    LLVMContext context;
    std::string bytes;
    raw_string_ostream stream(bytes);
    ModuleSummaryIndex empty(/*HaveGVs=*/true);
    WriteBitcodeToFile(Module("", context), stream, false, &empty);
    return bytes;
  }();
  return cantFail(getBitcodeModuleList({bitcode, name})).front();
}
