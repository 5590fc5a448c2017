#include "daemon/worker/bridge/api/summary_reader.h"

#include "daemon/worker/bridge/api/profile.h"
#include "daemon/worker/bridge/convert.hpp"
#include "daemon/worker/bridge/internals/private_members.hpp"

#include <llvm/Support/CommandLine.h>

using namespace llvm;
using namespace ltod;

static_assert(LINKAGE_COMMON == unsigned{GlobalValue::CommonLinkage} &&
              LINKAGE_APPENDING == unsigned{GlobalValue::AppendingLinkage} &&
              VISIBILITY_PROTECTED ==
                  unsigned{GlobalValue::ProtectedVisibility} &&
              HOTNESS_CRITICAL ==
                  static_cast<unsigned>(CalleeInfo::HotnessType::Critical));

namespace {

template <typename T>
span copyOf(struct arena *arena, const std::vector<T> &items) {
  return arena_copy(arena, span_of(items.data(), items.size() * sizeof(T)));
}

class Flattener {
public:
  // These return false if there is something that a flat summary cannot hold.
  bool addGlobals(const ModuleSummaryIndex &index);
  bool addSymbols(const lto::InputFile &file);

  std::vector<uint64_t> guids;
  std::vector<summary_global> globals;
  std::vector<summary_edge> edges;
  std::vector<summary_symbol> symbols;

private:
  uint32_t nameOf(uint64_t guid) {
    auto [entry, isNew] = names.try_emplace(guid, guids.size());
    if (isNew)
      guids.push_back(guid);
    return entry->second;
  }

  bool addFunction(const FunctionSummary &function, summary_global &global);
  bool addGlobal(uint64_t guid, const GlobalValueSummary &summary);

  DenseMap<uint64_t, uint32_t> names, positions;
};

bool Flattener::addFunction(const FunctionSummary &function,
                            summary_global &global) {
  global.kind = GLOBAL_FUNCTION;
  global.instructions = function.instCount();
  global.always_inline = function.fflags().AlwaysInline;
  global.no_inline = function.fflags().NoInline;
  global.reads_nothing = function.fflags().ReadNone;
  global.only_reads = function.fflags().ReadOnly;
  global.no_recurse = function.fflags().NoRecurse;
  global.no_unwind = function.fflags().NoUnwind;
  global.call_count = function.calls().size();
  for (const auto &[callee, call] : function.calls())
    edges.push_back({nameOf(callee.getGUID()), call.Hotness});
  return !function.getTypeIdInfo() && function.paramAccesses().empty() &&
         function.callsites().empty() && function.allocs().empty();
}

bool Flattener::addGlobal(uint64_t guid, const GlobalValueSummary &summary) {
  summary_global &global = globals.emplace_back();
  global.name = nameOf(guid);
  global.original_name = nameOf(summary.getOriginalName() ?: guid);
  global.base = positions.lookup(guid);
  global.flags.linkage = summary.linkage();
  global.flags.visibility = summary.getVisibility();
  global.flags.live = summary.isLive();
  global.flags.dso_local = summary.isDSOLocal();
  global.flags.can_auto_hide = summary.canAutoHide();
  global.not_importable = summary.notEligibleToImport();
  global.first_edge = edges.size();
  global.reference_count = summary.refs().size();
  for (ValueInfo value : summary.refs())
    edges.push_back({nameOf(value.getGUID()),
                     (value.isReadOnly() ? ACCESS_ONLY_READS : 0U) |
                         (value.isWriteOnly() ? ACCESS_ONLY_WRITES : 0U)});
  if (const auto *function = dyn_cast<FunctionSummary>(&summary))
    return addFunction(*function, global);
  if (const auto *alias = dyn_cast<AliasSummary>(&summary)) {
    global.kind = GLOBAL_ALIAS;
    global.base = positions.lookup(alias->getAliaseeGUID());
    return !isa<AliasSummary>(alias->getAliasee());
  }
  const auto &variable = cast<GlobalVarSummary>(summary);
  global.kind = GLOBAL_VARIABLE;
  global.is_constant = variable.isConstant();
  global.flags.read_only = variable.maybeReadOnly();
  global.flags.write_only = variable.maybeWriteOnly();
  return true;
}

bool Flattener::addGlobals(const ModuleSummaryIndex &index) {
  // The thin link fills a map of this type in this order, and then walks it.
  GVSummaryMapTy defined;
  for (const auto &[guid, value] : index)
    for (const auto &summary : value.getSummaryList())
      if (!defined.try_emplace(guid, summary.get()).second)
        return false;
  for (uint64_t guid : defined.keys())
    positions.try_emplace(guid, positions.size());
  for (auto [guid, summary] : defined)
    if (!addGlobal(guid, *summary))
      return false;
  for (const summary_global &global : globals)
    globals[global.base].is_aliasee |= global.kind == GLOBAL_ALIAS;
  return index.cfiFunctionDefs().empty() && index.cfiFunctionDecls().empty() &&
         index.typeIds().empty() && index.stackIds().empty();
}

bool Flattener::addSymbols(const lto::InputFile &file) {
  for (const lto::InputFile::Symbol &symbol : file.symbols()) {
    StringRef spelled = symbol.getIRName();
    enum spelling spelling = spelled.empty() ? SPELLING_NONE : SPELLING_PLAIN;
    if (spelled.consume_front("\1"))
      spelling = SPELLING_ESCAPED;
    if (spelling != SPELLING_NONE && spelled != symbol.getName())
      return false;
    uint64_t guid =
        GlobalValue::getGUIDAssumingExternalLinkage(symbol.getName());
    symbols.push_back({nameOf(guid), spelling, symbol.isUsed(),
                       positions.lookup_or(guid, NO_GLOBAL)});
  }
  return true;
}

void flatten(lto::InputFile &file, struct arena *arena, module_summary &out) {
  if (modulesOf(file).size() != 1 ||
      !Triple(file.getTargetTriple()).isOSBinFormatELF())
    return;
  BitcodeModule &module = modulesOf(file).front();
  // LLVM's own thin link reports what is wrong with the file.
  auto info = expectedToStdOptional(module.getLTOInfo());
  if (!info || !info->IsThinLTO || info->UnifiedLTO)
    return;
  auto index = expectedToStdOptional(module.getSummary());
  Flattener flat;
  if (!index || !flat.addGlobals(**index) || !flat.addSymbols(file))
    return;
  ModuleHash hash =
      (*index)->modulePaths().lookup(module.getModuleIdentifier());
  out.is_plain = true;
  out.hash = arena_copy(arena, span_of(hash.data(), sizeof hash));
  out.flags = (*index)->getFlags();
  out.block_count = (*index)->getBlockCount();
  out.guids = copyOf(arena, flat.guids);
  out.globals = copyOf(arena, flat.globals);
  out.edges = copyOf(arena, flat.edges);
  out.symbols = copyOf(arena, flat.symbols);
}

template <typename T> T optionValue(StringRef name) {
  return *static_cast<cl::opt<T> *>(cl::getRegisteredOptions().lookup(name));
}

} // namespace

int bridge_read_summary(struct span bitcode, struct arena *arena,
                        struct module_summary *out, struct error *err) {
  auto file = lto::InputFile::create({toRef(bitcode), "module"});
  if (!file)
    return report(file.takeError(), err);
  std::vector<uint64_t> functions;
  bridge_each_function(
      bitcode,
      [](uint64_t guid, void *all) {
        static_cast<std::vector<uint64_t> *>(all)->push_back(guid);
      },
      &functions);
  *out = {arena_text(arena, toSpan((*file)->getSourceFileName())),
          arena_text(arena, toSpan((*file)->getTargetTriple())), bitcode.size,
          copyOf(arena, functions)};
  flatten(**file, arena, *out);
  return 0;
}

struct import_limits bridge_import_limits(void) {
  return {optionValue<unsigned>("import-instr-limit"),
          optionValue<float>("import-instr-evolution-factor"),
          optionValue<float>("import-hot-evolution-factor"),
          {1, optionValue<float>("import-cold-multiplier"), 1,
           optionValue<float>("import-hot-multiplier"),
           optionValue<float>("import-critical-multiplier")}};
}

uint64_t bridge_linked_index_flags(void) {
  ModuleSummaryIndex index(/*HaveGVs=*/false);
  index.setWithGlobalValueDeadStripping();
  index.setWithAttributePropagation();
  index.setWithDSOLocalPropagation();
  index.setWithInternalizeAndPromote();
  return index.getFlags();
}
