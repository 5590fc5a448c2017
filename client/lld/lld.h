// lld's ELF linker, as C calls.
#pragma once

#include "common/base/arena.h"

#include <ltod/ltod.h>

G_BEGIN_DECLS

// An option or an input, as lld's own table reads it.
struct lld_argument {
  // Without dashes, and with aliases resolved: "o", "thinlto-jobs=", "<input>"
  // or "<unknown>".
  const char *name;
  const char *value; // Empty if there is none.
  size_t first_word;
};

typedef LIST(struct lld_argument) lld_argument_list;

// Both results live in `arena`.
text_list lld_expand_response_files(text_list words, bool windows_quoting,
                                    struct arena *arena);
lld_argument_list lld_parse(text_list words, struct arena *arena);

// The settings of LTO that lld has derived from its arguments.
struct lld_config {
  text_list options; // As ltod_link_option takes them.
  text_list files;   // Those of the options that LLVM will read.
  // It asks for something other than objects, or to see LLVM at work.
  bool wants_debug_output;
};

struct lld_object {
  uint32_t task;
  const char *source; // The input's name, or NULL for full LTO.
  struct span data;   // It must last until lld_main returns.
};

typedef LIST(struct lld_object) lld_object_list;

// What the program does at each step of a link, in this order.
struct lld_hooks {
  void *context;
  // lld has met a bitcode file, which it may not need. The result is `input`.
  void *(*on_bitcode)(void *context, const char *name, struct span data);
  void (*on_config)(void *context, const struct lld_config *config);
  // An input is part of the link, with a byte of ltod_resolution per symbol.
  void (*on_resolved)(void *context, void *input, struct span resolutions);
  // Gives the objects in task order, or returns false to have lld make them.
  bool (*compile)(void *context, lld_object_list *objects);
  // The output is complete, and may still be changed.
  void (*on_output)(void *context, uint8_t *data, size_t size);
  // At any time: lld is about to print this to standard error.
  void (*on_message)(void *context, struct span text);
};

// A cache folder that makes lld take objects without copying them, and in which
// nothing is ever stored.
#define LLD_NO_CACHE "/dev/null/none"

// Links, and returns the exit status. After a fatal error, lld exits instead.
int lld_main(text_list words, const struct lld_hooks *hooks,
             struct arena *arena);

// Prints and counts a message as lld does one of LLVM's. Only for the hooks.
void lld_report(enum ltod_severity severity, const char *text);

G_END_DECLS
