// Reading summaries is half of a thin link, and a relink reads the same ones
// again. lto::LTO cannot take a parsed summary, so we keep each in flat arrays,
// build its combined index from those, and give it empty modules to read.
#pragma once

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/ModuleSummaryIndex.h>

namespace ltod {

class FlatSummary {
public:
  // Gives nothing for a summary with more in it than symbols, references and
  // calls: type tests, stack accesses or memory profiles. It borrows `module`.
  static std::unique_ptr<FlatSummary> read(llvm::BitcodeModule module);

  // Fills an empty index as reading each summary in turn would. Going by GUID
  // also lays it out in the order in which the thin link walks it.
  static void combine(llvm::ArrayRef<const FlatSummary *> summaries,
                      const char *const *names,
                      llvm::ModuleSummaryIndex &index);

  // A thin module with nothing in its summary.
  static llvm::BitcodeModule emptyModule(llvm::StringRef name);

private:
  struct Value {
    uint64_t guid;
    llvm::StringRef name;
    uint32_t definition; // Or NONE.
  };

  struct Definition {
    llvm::GlobalValueSummary::SummaryKind kind;
    llvm::GlobalValueSummary::GVFlags flags;
    llvm::FunctionSummary::FFlags functionFlags;
    llvm::GlobalVarSummary::GVarFlags variableFlags;
    uint64_t originalName;
    uint32_t instructions;
    uint32_t aliasee;
    uint32_t firstRef, refCount, firstCall, callCount;
  };

  struct Ref {
    uint32_t value : 30, readOnly : 1, writeOnly : 1;
  };

  struct Call {
    uint32_t value;
    llvm::CalleeInfo info;
  };

  static constexpr uint32_t NONE = UINT32_MAX;
  using Positions = llvm::DenseMap<uint64_t, uint32_t>;

  bool add(const llvm::GlobalValueSummary &summary, const Positions &positions);
  std::unique_ptr<llvm::GlobalValueSummary>
  build(const Definition &definition, const llvm::ValueInfo *combined) const;

  std::vector<Value> values;
  std::vector<Definition> definitions;
  std::vector<Ref> refs;
  std::vector<Call> calls;
  llvm::ModuleHash hash{};
  uint64_t blockCount = 0;
};

} // namespace ltod
