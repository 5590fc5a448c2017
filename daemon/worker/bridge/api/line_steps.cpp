// What does not depend on lines is worked out here as DwarfDebug does it. The
// restorer fails if the result is not what DwarfDebug has written.
#include "daemon/worker/bridge/api/line_steps.hpp"

#include "daemon/worker/bridge/internals/printer_handlers.hpp"
#include "daemon/worker/restore/statements.h"

#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCStreamer.h>

using namespace llvm;

namespace {

const DILocation *lineOf(const MachineInstr &instruction) {
  const DILocation *location = instruction.getDebugLoc().get();
  return location && location->getLine() ? location : nullptr;
}

struct Step {
  const MachineInstr *instruction;
  const DILocation *location;
  const DILocation *previous; // Of the last instruction that could have a row.
  uint32_t flags;
  bool repeatsLocation;
  SmallVector<const DILocation *, 0> edges; // Null for a branch with no line.
};

// Finds the instructions of one function that must be described.
class Planner {
public:
  Planner(const MachineFunction &function, bool isPerFunction)
      : function(function), info(*function.getSubtarget().getInstrInfo()),
        isPerFunction(isPerFunction) {}

  std::vector<Step> run();

private:
  bool mayBeEqual(const DILocation *a, const DILocation *b) const;
  void addBlock(const MachineBasicBlock &block);
  void findRepresentatives();
  void addEdges(const MachineBasicBlock &block);
  bool isInDoubt(ArrayRef<Step> run) const;

  const MachineFunction &function;
  const TargetInstrInfo &info;
  bool isPerFunction;
  std::vector<Step> steps;
  DenseMap<const MachineBasicBlock *, Step *> firstSteps;
  const MachineInstr *lastWithRow = nullptr;
  const MachineBasicBlock *lastBlock = nullptr;
};

// Whether two different placeholders may stand for the same number.
bool Planner::mayBeEqual(const DILocation *a, const DILocation *b) const {
  return a && b && a->getLine() != b->getLine() &&
         (a->getFile() != b->getFile() ||
          (isPerFunction &&
           a->getScope()->getSubprogram() != b->getScope()->getSubprogram()));
}

void Planner::addBlock(const MachineBasicBlock &block) {
  const DILocation *run = nullptr;
  for (const MachineInstr &instruction : block) {
    if (instruction.isMetaInstruction())
      continue;
    bool isInSameSection = !lastBlock || lastBlock->sameSection(&block);
    lastBlock = &block;
    const DILocation *location = lineOf(instruction);
    if (!location)
      continue;
    Step step = {&instruction, location,
                 lastWithRow ? lineOf(*lastWithRow) : nullptr};
    step.repeatsLocation = lastWithRow && isInSameSection &&
                           instruction.getDebugLoc().isSameSourceLocation(
                               lastWithRow->getDebugLoc());
    if (!run ||
        (run->getLine() != location->getLine() && !mayBeEqual(run, location)))
      step.flags |= STEP_STARTS_RUN;
    if (instruction.isCall() || info.isTailCall(instruction))
      step.flags |= STEP_IS_CALL;
    if (location->getScope()->getSubprogram()->getKeyInstructionsEnabled())
      step.flags |= STEP_USES_KEYS;
    if (instruction.getFlag(MachineInstr::FrameSetup))
      step.flags |= STEP_NEVER_HAS_ROW;
    else
      lastWithRow = &instruction;
    run = (step.flags & STEP_IS_CALL) ? nullptr : location;
    steps.push_back(std::move(step));
  }
}

// Every instruction with its atom group's best rank. LLVM means to keep only
// the last of each block, but does not erase the others.
void Planner::findRepresentatives() {
  struct Group {
    uint8_t rank = 0;
    SmallVector<Step *, 2> members;
  };
  DenseMap<std::pair<const DILocation *, uint64_t>, Group> groups;
  for (Step &step : steps) {
    const DILocation &location = *step.location;
    uint8_t rank = location.getAtomRank();
    if (!location.getAtomGroup() || !rank)
      continue;
    Group &group = groups[{location.getInlinedAt(), location.getAtomGroup()}];
    if (group.rank && group.rank < rank)
      continue;
    if (group.rank > rank)
      group.members.clear();
    step.flags |= STEP_CLAIMS_GROUP;
    if (!(step.flags & STEP_IS_CALL))
      group.members.push_back(&step);
    group.rank = group.members.empty() ? 0 : rank;
  }
  for (const Group &group : groups.values())
    for (Step *member : group.members)
      member->flags |= STEP_REPRESENTS_GROUP;
}

// Gives each successor the line on which the block leaves for it.
void Planner::addEdges(const MachineBasicBlock &block) {
  auto add = [&](const MachineBasicBlock *to, const DILocation *from) {
    if (Step *step = firstSteps.lookup(to))
      step->edges.push_back(from);
  };
  SmallVector<MachineBasicBlock *> successors(block.successors());
  auto last = block.rbegin();
  MachineBasicBlock *taken = nullptr;
  MachineBasicBlock *other = nullptr;
  SmallVector<MachineOperand, 4> condition;
  if (!block.empty() && !successors.empty() &&
      !info.analyzeBranch(const_cast<MachineBasicBlock &>(block), taken, other,
                          condition) &&
      !condition.empty() && other && lineOf(*last)) {
    add(other, lineOf(*last++));
    successors = {taken};
  }
  last = std::find_if(last, block.rend(), lineOf);
  for (const MachineBasicBlock *successor : successors)
    add(successor, last == block.rend() ? nullptr : lineOf(*last));
}

bool Planner::isInDoubt(ArrayRef<Step> run) const {
  return any_of(run, [&](const Step &step) {
    auto mayEqualStep = [&](const DILocation *other) {
      return mayBeEqual(other, step.location);
    };
    if (mayEqualStep(run.front().location) ||
        (&step != run.data() && mayEqualStep((&step - 1)->location)))
      return true;
    if (step.flags & STEP_USES_KEYS)
      return step.repeatsLocation && any_of(step.edges, mayEqualStep);
    return !step.previous || mayEqualStep(step.previous) ||
           any_of(step.edges, mayEqualStep);
  });
}

std::vector<Step> Planner::run() {
  for (const MachineBasicBlock &block : function)
    addBlock(block);
  findRepresentatives();
  // LLVM looks at the first instruction with a line, even one that is no code.
  for (Step &step : steps) {
    const MachineBasicBlock *block = step.instruction->getParent();
    if ((step.flags & STEP_STARTS_RUN) &&
        &*find_if(*block, lineOf) == step.instruction)
      firstSteps[block] = &step;
  }
  for (const MachineBasicBlock &block : function)
    addEdges(block);
  std::vector<Step> inDoubt;
  for (ArrayRef<Step> rest = steps; !rest.empty();) {
    size_t size = 1;
    while (size < rest.size() && !(rest[size].flags & STEP_STARTS_RUN))
      size++;
    if (isInDoubt(rest.take_front(size)))
      append_range(inDoubt, rest.take_front(size));
    rest = rest.drop_front(size);
  }
  return inDoubt;
}

struct Handler : AsmPrinterHandler {
  void endModule() override {}
  void beginFunction(const MachineFunction *) override {}
  void endFunction(const MachineFunction *) override {}
};

// Sees each instruction after DwarfDebug has.
class Recorder : public Handler {
public:
  Recorder(AsmPrinter &printer, const bridge_line_steps &out)
      : printer(printer), context(printer.OutContext), out(out) {}

  void beginFunction(const MachineFunction *function) override;
  void beforeDwarfDebug(const MachineInstr *instruction);
  void beginInstruction(const MachineInstr *instruction) override;

private:
  bool isNext(const MachineInstr *instruction) const {
    return next < steps.size() && steps[next].instruction == instruction;
  }
  size_t countRows() const;
  void markRow(const Step &step, line_step &record);

  AsmPrinter &printer;
  MCContext &context;
  bridge_line_steps out;
  std::vector<Step> steps;
  size_t next = 0;
  // The line table as it was before the instruction.
  size_t rowCount = 0;
  unsigned lastLine = 0;
  bool wasRowPending = false;
};

void Recorder::beginFunction(const MachineFunction *function) {
  const DISubprogram *scope = function->getFunction().getSubprogram();
  steps.clear();
  next = 0;
  if (scope && printer.hasDebugInfo() &&
      scope->getUnit()->getEmissionKind() != DICompileUnit::NoDebug)
    steps = Planner(*function, out.is_per_function).run();
}

// A row is pending until the next bytes give it an address.
size_t Recorder::countRows() const {
  const auto &sections =
      context.getMCDwarfLineTable(context.getDwarfCompileUnitID())
          .getMCLineSections()
          .getMCLineEntries();
  const auto *found =
      sections.find(printer.OutStreamer->getCurrentSectionOnly());
  return (found == sections.end() ? 0 : found->second.size()) +
         context.getDwarfLocSeen();
}

void Recorder::beforeDwarfDebug(const MachineInstr *instruction) {
  if (!isNext(instruction))
    return;
  rowCount = countRows();
  lastLine = context.getCurrentDwarfLoc().getLine();
  wasRowPending = context.getDwarfLocSeen();
}

// An instruction that got no row has the place of the last one.
void Recorder::markRow(const Step &step, line_step &record) {
  MCDwarfLoc row = context.getCurrentDwarfLoc();
  bool hasRow = countRows() > rowCount;
  unsigned flags = hasRow ? row.getFlags() : 0;
  if (hasRow)
    record.flags |= STEP_HAD_ROW;
  if (hasRow && (!step.repeatsLocation || !lastLine ||
                 (flags & DWARF2_FLAG_EPILOGUE_BEGIN)))
    record.flags |= STEP_ALWAYS_HAS_ROW;
  if (flags & DWARF2_FLAG_IS_STMT)
    record.flags |= STEP_WAS_STATEMENT;
  if (flags & DWARF2_FLAG_PROLOGUE_END)
    record.flags |= STEP_ENDS_PROLOGUE;
  if (wasRowPending)
    record.flags |= STEP_IS_FIXED;
  if (hasRow || !wasRowPending)
    context.setCurrentDwarfLoc(row.getFileNum(), row.getLine(), row.getColumn(),
                               flags | DWARF2_FLAG_BASIC_BLOCK, row.getIsa(),
                               out.steps->len + 1);
}

void Recorder::beginInstruction(const MachineInstr *instruction) {
  if (!isNext(instruction))
    return;
  const Step &step = steps[next++];
  const DILocation &location = *step.location;
  line_step record = {location.getAtomRank() ? location.getAtomGroup() : 0,
                      location.getLine(),
                      step.previous ? step.previous->getLine() : lastLine,
                      location.getDiscriminator(), step.flags};
  if (!(step.flags & STEP_NEVER_HAS_ROW))
    markRow(step, record);
  g_array_append_val(out.steps, record);
  for (const DILocation *from : step.edges) {
    line_step edge = {.line = from ? from->getLine() : 0,
                      .flags = STEP_IS_EDGE};
    g_array_append_val(out.steps, edge);
  }
}

struct EarlyHandler : Handler {
  explicit EarlyHandler(Recorder &recorder) : recorder(recorder) {}
  void beginInstruction(const MachineInstr *instruction) override {
    recorder.beforeDwarfDebug(instruction);
  }
  Recorder &recorder;
};

// The printer makes its DwarfDebug as it is initialized, just before this pass.
struct LineStepsPass : FunctionPass {
  LineStepsPass(AsmPrinter &printer, const bridge_line_steps &out)
      : FunctionPass(id), printer(printer), out(out) {}

  bool doInitialization(Module &) override {
    auto recorder = std::make_unique<Recorder>(printer, out);
    printer.addAsmPrinterHandler(std::make_unique<EarlyHandler>(*recorder));
    ltod::internals::addLastHandler(printer, std::move(recorder));
    return false;
  }
  bool runOnFunction(Function &) override { return false; }
  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesAll();
  }
  StringRef getPassName() const override { return "Line steps"; }

  static inline char id;
  AsmPrinter &printer;
  bridge_line_steps out;
};

} // namespace

Pass *ltod::createLineStepsPass(AsmPrinter &printer,
                                const bridge_line_steps &out) {
  return new LineStepsPass(printer, out);
}
