// What a plan needs of one bitcode file, as flat arrays.
#pragma once

#include "common/base/span.h"

// These three have LLVM's numbers.
enum linkage {
  LINKAGE_EXTERNAL,
  LINKAGE_AVAILABLE_EXTERNALLY,
  LINKAGE_LINK_ONCE_ANY,
  LINKAGE_LINK_ONCE_ODR,
  LINKAGE_WEAK_ANY,
  LINKAGE_WEAK_ODR,
  LINKAGE_APPENDING,
  LINKAGE_INTERNAL,
  LINKAGE_PRIVATE,
  LINKAGE_EXTERNAL_WEAK,
  LINKAGE_COMMON,
};
enum visibility { VISIBILITY_DEFAULT, VISIBILITY_HIDDEN, VISIBILITY_PROTECTED };
enum hotness {
  HOTNESS_UNKNOWN,
  HOTNESS_COLD,
  HOTNESS_NONE,
  HOTNESS_HOT,
  HOTNESS_CRITICAL
};

enum global_kind { GLOBAL_FUNCTION, GLOBAL_VARIABLE, GLOBAL_ALIAS };

// The flags that a thin link changes.
struct global_flags {
  uint16_t linkage : 4, visibility : 2, live : 1, dso_local : 1,
      can_auto_hide : 1, read_only : 1, write_only : 1;
};

// A definition. Names are positions among the summary's GUIDs.
struct summary_global {
  uint32_t name;
  uint32_t original_name; // Of a local, without its file. Otherwise `name`.
  uint32_t base;          // The global that an alias stands for, or itself.
  uint32_t first_edge;    // Its references, then its calls.
  uint32_t reference_count;
  uint32_t call_count;
  uint32_t instructions;
  struct global_flags flags;
  uint16_t kind : 2, is_aliasee : 1, not_importable : 1, is_constant : 1,
      always_inline : 1, no_inline : 1, reads_nothing : 1, only_reads : 1,
      no_recurse : 1, no_unwind : 1;
};

enum { ACCESS_ONLY_READS = 1, ACCESS_ONLY_WRITES = 2 };

struct summary_edge {
  uint32_t name : 29;
  uint32_t detail : 3; // The access of a reference, or the hotness of a call.
};

// How the IR spells a symbol's name. Inline assembly has symbols that it lacks.
enum spelling { SPELLING_NONE, SPELLING_PLAIN, SPELLING_ESCAPED };

#define NO_GLOBAL UINT32_MAX

struct summary_symbol {
  uint32_t name : 29, spelling : 2, is_used : 1;
  uint32_t global; // Or NO_GLOBAL.
};

struct module_summary {
  const char *source;
  const char *triple;
  uint64_t bitcode_bytes;
  struct span function_names; // The GUIDs by which a profile may know them.

  // Whether it is one thin module for ELF, with nothing in its summary but the
  // rest of this. Otherwise the rest is empty.
  bool is_plain;
  struct span hash;
  uint64_t flags;
  uint64_t block_count;
  struct span guids;
  struct span globals; // In the order in which LLVM visits them.
  struct span edges;
  struct span symbols; // In the order of the link's resolutions.
};
