#include "daemon/worker/bridge/api/placeholders.h"

#include "daemon/worker/bridge/api/config.hpp"
#include "daemon/worker/bridge/api/metadata_walk.hpp"
#include "daemon/worker/bridge/internals/module_state.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace ltod;

namespace {

class Lister {
public:
  Lister(struct arena *arena, struct bridge_contents &out)
      : arena(arena), out(out) {}

  void addNode(MDNode &node);
  void addInstruction(Instruction &instruction);
  void addAssembly(StringRef text);

private:
  uint32_t indexOf(DIFile *file);

  template <typename List, typename Item> void push(List &list, Item item) {
    list.at = static_cast<Item *>(
        // NOLINTNEXTLINE(bugprone-sizeof-expression): some items are pointers.
        arena_grow(arena, static_cast<void *>(list.at), list.count,
                   sizeof item));
    list.at[list.count++] = item;
  }

  struct arena *arena;
  struct bridge_contents &out;
  DenseMap<DIFile *, uint32_t> files;
  SmallPtrSet<InlineAsm *, 8> assembly;
};

DISubprogram *functionOf(MDNode &node) {
  auto *location = dyn_cast<DILocation>(&node);
  auto *scope = location ? location->getScope() : dyn_cast<DILocalScope>(&node);
  DISubprogram *function = scope ? scope->getSubprogram() : nullptr;
  return function && function->isDefinition() ? function : nullptr;
}

uint32_t Lister::indexOf(DIFile *file) {
  auto [entry, isNew] = files.try_emplace(file, out.files.count);
  if (!isNew)
    return entry->second;
  struct bridge_debug_file found = {};
  if (file) {
    found = {wrap(file),
             toSpan(file->getDirectory()),
             toSpan(file->getFilename()),
             {}};
    if (auto sum = file->getChecksum(); sum && sum->Kind == DIFile::CSK_MD5)
      found.md5 = toSpan(sum->Value);
  }
  push(out.files, found);
  return entry->second;
}

void Lister::addNode(MDNode &node) {
  if (auto *file = dyn_cast<DIFile>(&node))
    indexOf(file);
  if (auto *block = dyn_cast<DILexicalBlockBase>(&node))
    out.has_nested_files |= isa<DILexicalBlockFile>(block->getScope()) &&
                            block->getScope()->getFile() != block->getFile();
  internals::visitLines(node, [&](uint32_t &field, DIFile *file) {
    if (!field)
      return;
    DISubprogram *function = functionOf(node);
    push(out.lines,
         bridge_line{wrap(&node), &field, field, indexOf(file), wrap(function),
                     function ? function->getLine() : 0});
  });
}

void Lister::addAssembly(StringRef text) {
  if (!text.empty())
    push(out.assembly, toSpan(text));
}

void Lister::addInstruction(Instruction &instruction) {
  if (auto *call = dyn_cast<CallBase>(&instruction)) {
    auto *piece = dyn_cast<InlineAsm>(call->getCalledOperand());
    if (piece && assembly.insert(piece).second)
      addAssembly(piece->getAsmString());
  }
  // The profile loader gives these no weight.
  if (isa<BranchInst, IntrinsicInst, PHINode>(instruction))
    return;
  for (DILocation *location = instruction.getDebugLoc(); location;
       location = location->getInlinedAt())
    if (!location->getLine())
      push(out.functions_with_line_zero, wrap(functionOf(*location)));
}

} // namespace

void bridge_list_contents(LLVMModuleRef module, struct arena *arena,
                          struct bridge_contents *out) {
  *out = {};
  Module &listed = *unwrap(module);
  Lister lister(arena, *out);
  lister.addAssembly(listed.getModuleInlineAsm());
  for (Function &function : listed)
    for (Instruction &instruction : instructions(function))
      lister.addInstruction(instruction);
  auto visit = [&](MDNode &node) { lister.addNode(node); };
  if (listed.getNamedMetadata("llvm.dbg.cu"))
    MetadataWalk(visit).run(listed);
}

void bridge_set_line(const struct bridge_line *line, uint32_t value) {
  internals::changeNode(*unwrap<MDNode>(line->node),
                        [&] { *line->field = value; });
}

void bridge_set_md5(LLVMMetadataRef file, const char *hex) {
  DIFile &node = *unwrap<DIFile>(file);
  MDString &text = *MDString::get(node.getContext(), hex);
  internals::changeNode(node, [&] { internals::setChecksum(node, text); });
}

void bridge_drop_type_names(LLVMModuleRef module) {
  for (StructType *type : unwrap(module)->getIdentifiedStructTypes())
    type->setName("");
}

void bridge_drop_source_cookies(LLVMModuleRef module) {
  unsigned kind = unwrap(module)->getMDKindID("srcloc");
  for (Function &function : *unwrap(module))
    for (Instruction &instruction : instructions(function))
      if (instruction.hasMetadataOtherThanDebugLoc())
        instruction.setMetadata(kind, nullptr);
}

GBytes *bridge_describe_machine(const struct bridge *bridge) {
  const TargetMachine &machine = *bridge->machine;
  SmallVector<char, 0> text;
  raw_svector_ostream(text)
      << machine.getTargetTriple().str() << ' ' << machine.getRelocationModel()
      << ' ' << machine.getCodeModel() << ' '
      << internals::largeDataThreshold(machine) << ' '
      << machine.Options.MCOptions.ABIName;
  return toBytes(std::move(text));
}

void bridge_move_machine(struct bridge *from, struct bridge *to) {
  to->machine = std::move(from->machine);
}

void bridge_record_line_steps(struct bridge *bridge,
                              const struct bridge_line_steps *steps) {
  bridge->lineSteps = steps;
}
