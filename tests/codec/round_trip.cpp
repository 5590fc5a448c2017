// round-trip FILE...: writes each function of the bitcode files with the IR
// codec, reads it back in its own place, and fails unless nothing has changed.
#include "daemon/worker/bridge/codec/ir_reader.hpp"
#include "daemon/worker/bridge/codec/ir_writer.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;
using namespace ltod;

namespace {

// A key also has the orders that text leaves out.
std::optional<std::string> keyOf(FunctionWriter &writer, Function &function,
                                 AssumptionCache &assumptions) {
  size_t budget = SIZE_MAX;
  writer.begin_key(function);
  writer.add_state(&assumptions, budget);
  std::optional<Encoding> key = writer.finish_key();
  if (!key)
    return std::nullopt;
  std::string all;
  for (span part : {key->definitions, key->body, key->order})
    all.append(part.data, part.data + part.size);
  return all;
}

// Starts a key that has only what a result cannot define, so that the result
// defines all the rest.
void beginSparseKey(FunctionWriter &writer, Function &stub) {
  Entities all = writer.entities();
  writer.begin_key(stub);
  for (Type *type : all.types)
    if (type->isStructTy() && !cast<StructType>(type)->isLiteral())
      writer.type(writer.facts(), type);
  for (Value *constant : all.constants)
    if (isa<GlobalValue, InlineAsm, BlockAddress>(constant))
      writer.constant(writer.facts(), constant);
  for (Metadata *node : all.nodes)
    if (isa<DINode, DILocation>(node) ||
        (isa<MDNode>(node) && cast<MDNode>(node)->isDistinct()))
      writer.node(writer.facts(), node);
}

enum Outcome : uint8_t { SAME, REFUSED, CHANGED };

Outcome roundTrip(FunctionWriter &writer, Function &function, Function &stub) {
  AssumptionCache assumptions(function);
  std::ignore = assumptions.assumptions(); // This scans the function.
  std::optional<std::string> before = keyOf(writer, function, assumptions);
  if (!before)
    return REFUSED;
  beginSparseKey(writer, stub);
  size_t budget = SIZE_MAX;
  writer.begin_result(UINT64_MAX);
  writer.add_body(function);
  writer.add_state(&assumptions, budget);
  std::optional<Encoding> result = writer.finish_result();
  if (!result)
    return REFUSED;
  FunctionReader reader(function, writer.entities(), *result, UINT64_MAX);
  assumptions.clear();
  reader.replace_body();
  reader.read_state(assumptions);
  return keyOf(writer, function, assumptions) == before ? SAME : CHANGED;
}

std::string textOf(const Module &module) {
  std::string text;
  raw_string_ostream(text) << module;
  return text;
}

bool checkFile(const char *path, std::array<size_t, 3> &counts) {
  LLVMContext context;
  context.setDiscardValueNames(true);
  SMDiagnostic complaint;
  std::unique_ptr<Module> module = parseIRFile(path, complaint, context);
  if (!module) {
    complaint.print("round-trip", errs());
    return false;
  }
  Module other("stub", context);
  Function *stub =
      Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                       GlobalValue::ExternalLinkage, "stub", other);
  IRBuilder<>(BasicBlock::Create(context, "", stub)).CreateRetVoid();
  std::string before = textOf(*module);
  FunctionWriter writer;
  size_t changed = counts[CHANGED];
  for (Function &function : *module)
    if (!function.isDeclaration())
      counts[roundTrip(writer, function, *stub)]++;
  if (counts[CHANGED] == changed && textOf(*module) == before)
    return true;
  errs() << path << ": the codec has changed it\n";
  return false;
}

} // namespace

int main(int argc, char **argv) {
  std::array<size_t, 3> counts = {};
  bool isSound = true;
  for (int i = 1; i < argc; i++)
    isSound &= checkFile(argv[i], counts);
  outs() << counts[SAME] << " functions came back, " << counts[REFUSED]
         << " have no encoding\n";
  return isSound ? 0 : 1;
}
