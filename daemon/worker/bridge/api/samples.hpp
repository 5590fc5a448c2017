// What reading and slicing sample profiles share.
#pragma once

#include "daemon/worker/bridge/api/config.hpp"
#include "daemon/worker/bridge/api/profile.h"

#include <llvm/ProfileData/SampleProfReader.h>

namespace ltod {

// A function of our own in a profile. An indexed copy keeps the ranks in it,
// and a slice its order.
constexpr char orderName[] = "ltod_profile_order";

// The cutoffs, in millionths, at which the optimizer reads a summary.
constexpr uint32_t hotCutoff = 990000, coldCutoff = 999999;

// A reader, with the context that takes its complaints.
struct Samples {
  // With a module, an indexed profile's functions are left to be read later.
  llvm::Error read(std::unique_ptr<llvm::MemoryBuffer> buffer, bool lazily);
  llvm::Error check(std::error_code failure);

  llvm::LLVMContext context;
  llvm::Module nothing{"", context};
  std::string complaint;
  std::unique_ptr<llvm::sampleprof::SampleProfileReader> reader;
};

// Gives each name of a call graph its place in the order in which the loader
// goes through the functions.
using Ranks = llvm::sampleprof::SampleRecord::CallTargetMap;
Ranks ranksOf(llvm::sampleprof::SampleProfileMap &profiles);

// Returns false if the summary ends before the cutoffs.
bool readThresholds(llvm::ProfileSummary &summary, struct sample_traits &out);

// Adds the function `orderName`. The flags decide what it holds at first.
llvm::sampleprof::FunctionSamples &
addOrder(llvm::sampleprof::SampleProfileMap &profiles, uint32_t flags);

llvm::Expected<GBytes *>
writeIndexed(const llvm::sampleprof::SampleProfileMap &profiles, uint32_t flags,
             llvm::sampleprof::ProfileSymbolList *symbols);

} // namespace ltod
