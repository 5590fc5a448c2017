// Follows computeKeyInstructions, findForceIsStmtInstrs and beginInstruction in
// LLVM's DwarfDebug. Each use checks these rules against what LLVM has done.
#include "daemon/worker/restore/statements.h"

struct finding {
  bool is_key;
  bool is_forced; // A branch leads here from another line.
};

static void find_keys(const struct line_step *steps, size_t count,
                      struct finding *findings) {
  size_t instruction = 0;
  size_t run = 0;
  uint64_t run_group = 0;
  for (size_t i = 0; i < count; i++) {
    const struct line_step *step = &steps[i];
    if (step->flags & STEP_IS_EDGE) {
      findings[instruction].is_forced |= step->line != steps[instruction].line;
      continue;
    }
    instruction = i;
    if ((step->flags & STEP_STARTS_RUN) || step->line != steps[run].line) {
      run = i;
      run_group = 0;
    }
    if (step->flags & STEP_IS_CALL) {
      findings[run].is_key = true;
    } else if (step->atom_group) {
      if (run_group && run_group != step->atom_group)
        run = i;
      if (run_group || (step->flags & STEP_CLAIMS_GROUP))
        run_group = step->atom_group;
      findings[run].is_key |= (step->flags & STEP_REPRESENTS_GROUP) != 0;
    }
  }
}

static struct statement decide(const struct line_step *step,
                               struct finding finding) {
  struct statement statement = {step->discriminator};
  if (step->flags & (STEP_IS_EDGE | STEP_NEVER_HAS_ROW))
    return statement;
  statement.is_statement =
      (step->flags & STEP_ENDS_PROLOGUE) ||
      ((step->flags & STEP_USES_KEYS)
           ? finding.is_key
           : finding.is_forced || step->line != step->previous_line);
  statement.has_row = (step->flags & STEP_ALWAYS_HAS_ROW) ||
                      finding.is_forced || statement.is_statement;
  return statement;
}

static void decide_all(const struct line_step *steps, size_t count,
                       struct statement *statements) {
  g_autofree struct finding *findings = g_new0(struct finding, count);
  find_keys(steps, count, findings);
  for (size_t i = 0; i < count; i++)
    statements[i] = decide(&steps[i], findings[i]);
}

bool statements_decide(struct span steps, const struct lookup *lookup,
                       struct arena *arena, struct statements *out) {
  size_t count = steps.size / sizeof(struct line_step);
  g_autofree struct line_step *copy = g_memdup2(steps.data, steps.size);
  list_alloc(arena, out->list, count);
  const struct statement *decided = out->list.at;
  decide_all(copy, count, out->list.at);
  for (size_t i = 0; i < count; i++) {
    struct line_step *step = &copy[i];
    if (decided[i].has_row != !!(step->flags & STEP_HAD_ROW) ||
        decided[i].is_statement != !!(step->flags & STEP_WAS_STATEMENT) ||
        !lookup_line(lookup, step->line, &step->line) ||
        !lookup_line(lookup, step->previous_line, &step->previous_line))
      return false;
  }
  decide_all(copy, count, out->list.at);
  for (size_t i = 0; i < count; i++)
    if ((copy[i].flags & STEP_IS_FIXED) &&
        decided[i].has_row != !!(copy[i].flags & STEP_HAD_ROW))
      return false;
  return true;
}
