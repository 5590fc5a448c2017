// What the modules of a bitcode file say about how they were compiled.
#pragma once

#include "common/base/arena.h"
#include "common/formats/bitcode.h"

G_BEGIN_DECLS

// LLVM's hash of a thin module, which names its promoted locals.
struct module_hash {
  uint32_t words[5];
};

struct module_traits {
  const char *source; // The source file's name, as the compiler was given it.
  bool is_thin;       // It has a ThinLTO summary.
  bool has_full_summary;
  struct module_hash hash;
};

// Leaves out what lies behind damage. bitcode_read finds most of that.
struct module_traits module_traits_of(struct span data, struct arena *arena);

G_END_DECLS
