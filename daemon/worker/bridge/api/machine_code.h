// Lets LLVM's code generator skip the functions whose machine code is known.
//
// Two passes join the stock pipeline. One describes a function just before
// instruction selection, when the last IR pass has run; given code for that
// description, it turns off the machine passes. The other, just before the
// AsmPrinter, puts that code in place, or writes down new code. So LLVM itself
// writes every object, with its debug information.
#pragma once

#include "common/base/span.h"

#include <llvm-c/Core.h>

G_BEGIN_DECLS

enum replay_outcome {
  REPLAY_REUSED,
  REPLAY_COMPILED,
  REPLAY_REFUSED, // Compiled, and its IR or its code has no encoding.
};

// Called for each function, in this order.
struct replay_hooks {
  void *context;
  // Whether the function may be replayed at all.
  bool (*admits)(void *context, LLVMValueRef function);
  // How many constants the description of a function of this size may hold.
  size_t (*most_constants)(size_t instructions);
  // The description is all that the machine passes can see of the module. It
  // leaves out the options and the version of LLVM. Returns code, or NULL.
  GBytes *(*find)(void *context, const struct span *description, size_t parts);
  // Offers the code for the last description.
  void (*keep)(void *context, struct span code);
  // May move the functions that follow.
  void (*finished)(void *context, LLVMValueRef function,
                   enum replay_outcome outcome);
};

// Applies to the one pipeline that is built next, which must be for x86-64 ELF
// and must take each function from IR to the AsmPrinter before the next.
typedef struct bridge_replay bridge_replay_t;
struct bridge_replay *bridge_replay_new(const struct replay_hooks *hooks);
void bridge_replay_free(struct bridge_replay *replay); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bridge_replay_t, bridge_replay_free)

void bridge_function_move_after(LLVMValueRef function, LLVMValueRef place);
unsigned bridge_function_size(LLVMValueRef function); // In instructions.

G_END_DECLS
