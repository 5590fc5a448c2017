// A brief carries the thin link's decisions to one backend. LLVM's own shards
// are slow to write and lose dso_local on whatever is not imported, so a brief
// is a flat list of just the facts that a backend reads from the index. The
// backend sees nothing else, which makes a key over the brief complete.
#pragma once

#include "daemon/job/job.h"

#include <llvm/IR/ModuleSummaryIndex.h>
#include <llvm/Transforms/IPO/FunctionImport.h>

namespace ltod {

struct Fact {
  uint64_t guid;
  uint16_t linkage : 4, visibility : 2, live : 1, dsoLocal : 1, canAutoHide : 1,
      readOnly : 1, writeOnly : 1, readsNothing : 1, onlyReads : 1,
      noRecurse : 1, noUnwind : 1, isDeclaration : 1;
  uint16_t padding;
  uint32_t module; // Among the job's modules; NO_INPUT if only referred to.
};

struct Import {
  llvm::StringRef source;
  const llvm::GlobalValueSummary *summary;
  uint64_t guid;
  llvm::GlobalValueSummary::ImportKind kind;
  uint32_t rank; // Of the source.
};

// Gives the modules of an index the names that `names` has for them, if any.
void renameModules(llvm::ModuleSummaryIndex &index,
                   const llvm::StringMap<llvm::StringRef> &names);

// Writes briefs. Its results are valid until the next call.
class BriefWriter {
public:
  BriefWriter(const llvm::ModuleSummaryIndex &index, const struct options &);

  struct brief write(llvm::StringRef module,
                     const llvm::GVSummaryMapTy &defined,
                     std::vector<Import> &imports);

  std::vector<llvm::StringRef> modules; // In the order that the facts use.
  uint64_t instructions = 0;

private:
  Fact &addFact(uint64_t guid, uint32_t module,
                const llvm::GlobalValueSummary &summary);
  void addUses(const llvm::GlobalValueSummary &summary);
  void addUse(llvm::ValueInfo value);
  void writeIndex(const llvm::GVSummaryMapTy &defined,
                  const std::vector<Import> &imports);

  const llvm::ModuleSummaryIndex &index;
  const struct options &options;
  std::vector<Fact> facts;
  // What is known of each value that any brief has used.
  struct Use {
    uint64_t guid;
    uint32_t lastBrief;
    bool dsoLocal;
  };
  llvm::DenseMap<const void *, Use> uses;
  uint32_t briefs = 0;
  bool usesTypeIds = false;
  std::string shard;
};

// The index and lists that lto::thinBackend takes, made from a job's brief.
struct Briefing {
  llvm::Error read(const struct job &job);

  std::unique_ptr<llvm::ModuleSummaryIndex> index;
  // The ID by which LLVM must know each of the job's modules.
  std::vector<llvm::StringRef> ids;
  llvm::GVSummaryMapTy defined;
  llvm::FunctionImporter::ImportIDTable importIds;
  llvm::FunctionImporter::ImportMapTy imports{importIds};
};

} // namespace ltod
