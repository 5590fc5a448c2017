// Visits each metadata node that a module reaches, once, in a fixed order.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace ltod {

class MetadataWalk {
public:
  explicit MetadataWalk(llvm::function_ref<void(llvm::MDNode &)> visit)
      : visit(visit) {}

  void run(llvm::Module &module) {
    for (llvm::GlobalObject &object : module.global_objects())
      addAttachments(object);
    for (llvm::Function &function : module)
      for (llvm::Instruction &instruction : instructions(function))
        addInstruction(instruction);
    for (llvm::NamedMDNode &named : module.named_metadata())
      for (llvm::MDNode *node : named.operands())
        add(node);
  }

private:
  void push(llvm::Metadata *metadata) {
    auto *node = llvm::dyn_cast_or_null<llvm::MDNode>(metadata);
    if (node && seen.insert(node).second)
      pending.push_back(node);
  }

  void add(llvm::Metadata *root) {
    for (push(root); !pending.empty();) {
      llvm::MDNode *node = pending.pop_back_val();
      visit(*node);
      for (const llvm::MDOperand &operand : node->operands())
        push(operand.get());
    }
  }

  template <typename Holder> void addAttachments(const Holder &holder) {
    attachments.clear();
    holder.getAllMetadata(attachments);
    for (const auto &attachment : attachments)
      add(attachment.second);
  }

  void addInstruction(llvm::Instruction &instruction) {
    addAttachments(instruction);
    for (llvm::DbgRecord &record : instruction.getDbgRecordRange()) {
      add(record.getDebugLoc().get());
      if (auto *variable = llvm::dyn_cast<llvm::DbgVariableRecord>(&record))
        add(variable->getRawVariable());
      else
        add(llvm::cast<llvm::DbgLabelRecord>(record).getRawLabel());
    }
    for (llvm::Value *operand : instruction.operands())
      if (auto *wrapper = llvm::dyn_cast<llvm::MetadataAsValue>(operand))
        add(wrapper->getMetadata());
  }

  llvm::function_ref<void(llvm::MDNode &)> visit;
  llvm::SmallPtrSet<llvm::MDNode *, 32> seen;
  llvm::SmallVector<llvm::MDNode *> pending;
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>> attachments;
};

} // namespace ltod
