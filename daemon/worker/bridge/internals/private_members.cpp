#include "daemon/worker/bridge/internals/private_members.hpp"

#include <llvm/Support/LEB128.h>

using namespace llvm;
using namespace llvm::sampleprof;

MutableArrayRef<BitcodeModule> ltod::modulesOf(lto::InputFile &file) {
  return file.Mods;
}

void ltod::setModuleId(BitcodeModule &module, StringRef id) {
  module.ModuleIdentifier = id;
}

bool ltod::hasSummary(const sampleprof::SampleProfileReader &reader) {
  return reader.Summary != nullptr;
}

// A function starts with its head samples, its name and its total samples.
static std::error_code
visitTotal(SampleProfileReaderExtBinaryBase &reader, uint64_t offset,
           function_ref<void(FunctionId, uint64_t)> visit) {
  auto [start, end] = reader.ProfileSecRange;
  if (offset >= static_cast<uint64_t>(end - start))
    return sampleprof_error::malformed;
  const char *failure = nullptr;
  reader.Data = start + offset;
  reader.End = end;
  decodeULEB128AndInc(reader.Data, end, &failure);
  auto context = reader.readSampleContextFromTable();
  if (!context)
    return context.getError();
  visit(context->first.getFunction(),
        decodeULEB128AndInc(reader.Data, end, &failure));
  return failure ? sampleprof_error::malformed : sampleprof_error::success;
}

std::error_code
ltod::visitTotals(SampleProfileReader &reader,
                  function_ref<void(FunctionId, uint64_t)> visit) {
  auto &indexed = static_cast<SampleProfileReaderExtBinaryBase &>(reader);
  for (uint64_t offset :
       concat<const uint64_t>(make_second_range(indexed.FuncOffsetTable),
                              make_second_range(indexed.FuncOffsetList)))
    if (std::error_code failure = visitTotal(indexed, offset, visit))
      return failure;
  return {};
}

bool ltod::hasAttributes(const SampleProfileReader &reader) {
  return reader.ProfileHasAttribute;
}
