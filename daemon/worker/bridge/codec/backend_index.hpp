// Between LLVM's summary index and the facts of fact.h.
#pragma once

#include "common/records/job.h"
#include "daemon/worker/bridge/codec/fact.h"

#include <llvm/IR/ModuleSummaryIndex.h>
#include <llvm/Transforms/IPO/FunctionImport.h>

namespace ltod {

using Fact = struct fact;

// The ID by which LLVM knows a module; see JOB_ID_MARK. A thin link's IDs have
// no number.
std::string moduleId(const struct job &job, llvm::StringRef number,
                     llvm::StringRef name);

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

// Writes the index of each backend. Its results are valid until the next call.
class IndexWriter {
public:
  IndexWriter(const llvm::ModuleSummaryIndex &index, const struct options &);

  struct backend_index write(llvm::StringRef module,
                             const llvm::GVSummaryMapTy &defined,
                             std::vector<Import> &imports);

  std::vector<llvm::StringRef> modules; // In the order that the facts use.
  uint64_t instructions = 0;

private:
  Fact &addFact(uint64_t guid, uint32_t module,
                const llvm::GlobalValueSummary &summary);
  void addUses(const llvm::GlobalValueSummary &summary);
  void addUse(llvm::ValueInfo value);
  const llvm::GVSummaryMapTy *own = nullptr;
  void writeIndex(const llvm::GVSummaryMapTy &defined,
                  const std::vector<Import> &imports);

  const llvm::ModuleSummaryIndex &index;
  const struct options &options;
  std::vector<Fact> facts;
  // What is known of each value that any backend has used.
  struct Use {
    uint64_t guid;
    uint32_t lastBackend;
    bool dsoLocal;
  };
  llvm::DenseMap<const void *, Use> uses;
  uint32_t backends = 0;
  bool usesTypeIds = false;
  std::string shard;
};

// The index and lists that lto::thinBackend takes, made from a job's facts.
struct BackendIndex {
  llvm::Error read(const struct job &job);

  std::unique_ptr<llvm::ModuleSummaryIndex> index;
  // The ID by which LLVM must know each of the job's modules.
  std::vector<llvm::StringRef> ids;
  llvm::GVSummaryMapTy defined;
  llvm::FunctionImporter::ImportIDTable importIds;
  llvm::FunctionImporter::ImportMapTy imports{importIds};
};

} // namespace ltod
