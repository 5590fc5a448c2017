// Reads a changed encoding of a function's IR.
#include "daemon/worker/bridge/codec/ir_reader.hpp"
#include "daemon/worker/bridge/codec/ir_writer.hpp"
#include "tests/fuzz/bridge/fixture.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;
using namespace ltod;

// The key has only what a result cannot define.
static void beginKey(FunctionWriter &writer, Function &function) {
  Module &module = *function.getParent();
  Function *stub = Function::Create(
      function.getFunctionType(), GlobalValue::ExternalLinkage, "stub", module);
  IRBuilder<>(BasicBlock::Create(module.getContext(), "", stub))
      .CreateUnreachable();
  writer.begin_key(function);
  Entities all = writer.entities();
  writer.begin_key(*stub);
  writer.constant(writer.facts(), module.getNamedGlobal("table"));
  for (Metadata *node : all.nodes)
    if (isa<DINode, DILocation>(node))
      writer.node(writer.facts(), node);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // What the reader leaves may be too invalid to destroy.
  auto *context = new LLVMContext;
  Function &function = *parseFixture(*context).release()->getFunction("f");
  auto *assumptions = new AssumptionCache(function);
  std::ignore = assumptions->assumptions(); // This scans the function.
  FunctionWriter writer;
  beginKey(writer, function);
  size_t budget = SIZE_MAX;
  writer.begin_result(UINT64_MAX);
  writer.add_body(function);
  writer.add_state(assumptions, budget);
  std::optional<Encoding> valid = writer.finish_result();
  if (!valid)
    abort();
  Bytes whole;
  for (span part : {valid->definitions, valid->body, valid->order})
    whole.block(part);
  std::vector<uint8_t> bytes = changed(whole.view(), {data, size});
  bool isRead = survives([&] {
    Cursor in(span_of(bytes.data(), bytes.size()));
    FunctionReader reader(function, writer.entities(),
                          {in.block(), in.block(), in.block()}, UINT64_MAX);
    assumptions->clear();
    reader.replace_body();
    reader.read_state(*assumptions);
  });
  if (!size && !isRead)
    abort();
  return 0;
}
