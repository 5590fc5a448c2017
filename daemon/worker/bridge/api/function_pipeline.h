// Lets C code stand in for LLVM's pipelines of function passes: it can describe
// the function, run the passes and record their result, or install a result.
#pragma once

#include "common/base/digest.h"

G_BEGIN_DECLS

// One function that is about to go through one pipeline.
struct bridge_function;

// A pass that is about to take a module's functions in turn: in their order, or
// callees first.
struct bridge_walk;

struct bridge_function_hooks {
  void *context;
  // For every outermost pipeline. If this does not record, install or skip, the
  // passes run when it returns.
  void (*on_function)(void *context, struct bridge_function *function);
  // It must call bridge_walk_run.
  void (*on_walk)(void *context, struct bridge_walk *walk);
};

// Calls the hooks for what this thread runs, until it is called with NULL. In
// between, optimize one module, once.
void bridge_function_intercept(const struct bridge_function_hooks *hooks);

bool bridge_walk_follows_calls(const struct bridge_walk *walk);
bool bridge_walk_has_pass(const struct bridge_walk *walk, const char *name);
// Reorders the module's functions to go backwards from the one that has this
// share of the instructions before it, and then from the last.
void bridge_walk_turn(struct bridge_walk *walk, double share);
void bridge_walk_run(struct bridge_walk *walk);

struct bridge_pipeline {
  struct digest text; // Of the passes and their parameters.
  size_t pass_count;
};

struct bridge_pipeline
bridge_function_pipeline(struct bridge_function *function);

// All that the passes can learn about the function and its module, but for the
// names that they look up. A result resembles `body`, so that makes a good
// dictionary for it.
struct bridge_description {
  struct span context;
  struct span body;
  struct span use_order;
  size_t instruction_count;
};

// How many parts of constant tables, and uses of constants, a description may
// look at.
struct bridge_description_limits {
  size_t per_function;
  size_t per_instruction;
};

// Fails if the function has no description. The calls below need one. `context`
// lasts until the next call, and the rest until the handler returns.
bool bridge_function_describe(struct bridge_function *function,
                              const struct bridge_description_limits *limits,
                              struct bridge_description *out);

// Runs the passes, just as LLVM would. Returns a result that lasts until the
// handler returns. It is empty if they did something that a result cannot hold.
struct span bridge_function_record(struct bridge_function *function);

// Whether what the passes found in the module for `result` is found here too:
// the names that they looked up, and the constants that they asked for. If not,
// `difference` identifies what is here.
bool bridge_function_accepts(struct bridge_function *function,
                             struct span result, struct digest *difference);

// Does what the passes would, given an accepted result for an equal
// description.
void bridge_function_install(struct bridge_function *function,
                             struct span result);

// Leaves the function as it is.
void bridge_function_skip(struct bridge_function *function);

G_END_DECLS
