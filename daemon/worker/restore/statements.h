// Decides which rows a line table has, and which of them start a statement.
//
// LLVM decides that by comparing the line numbers of nearby instructions, even
// if they are in different files. Placeholders of different files always
// differ, and real lines may not. So the code generator describes each place
// where it has made such a comparison, and the decision is made again here.
#pragma once

#include "daemon/worker/restore/values.h"

G_BEGIN_DECLS

enum step_flag {
  // Not an instruction: `line` is where a branch to the one before comes from.
  STEP_IS_EDGE = 1 << 0,
  // Key instructions: LLVM marks the first of a run of instructions on a line,
  // if the run has a call or an instruction that represents an atom group.
  STEP_USES_KEYS = 1 << 1,
  STEP_STARTS_RUN = 1 << 2,
  STEP_IS_CALL = 1 << 3,
  STEP_CLAIMS_GROUP = 1 << 4, // No earlier instruction of it has a better rank.
  STEP_REPRESENTS_GROUP = 1 << 5,
  // What holds whatever the lines are:
  STEP_NEVER_HAS_ROW = 1 << 6,
  STEP_ALWAYS_HAS_ROW = 1 << 7,
  STEP_ENDS_PROLOGUE = 1 << 8,
  // What LLVM has decided, with placeholders:
  STEP_HAD_ROW = 1 << 9,
  STEP_WAS_STATEMENT = 1 << 10,
  // To add or remove its row might move or lose the row before it.
  STEP_IS_FIXED = 1 << 11,
};

// An instruction that has a line. If it may have a row, the object has one,
// with the basic_block flag, and with one more than its index as the
// discriminator.
struct line_step {
  uint64_t atom_group;
  uint32_t line;
  uint32_t previous_line;
  uint32_t discriminator;
  uint32_t flags;
};

struct statement {
  uint32_t discriminator;
  bool has_row;
  bool is_statement;
};

struct statements {
  LIST(struct statement) list; // One for each step.
};

// `steps` is an array of struct line_step, at any alignment. False if the rules
// here do not give LLVM's decisions for the placeholders, or if the real lines
// call for a change that cannot be made.
bool statements_decide(struct span steps, const struct lookup *lookup,
                       struct arena *arena, struct statements *out);

G_END_DECLS
