// Finds the parts of a module that an unrelated edit disturbs, so that its
// caller can put placeholders there.
#pragma once

#include "daemon/worker/bridge/bridge.h"

G_BEGIN_DECLS

// A line in the debug info. Metadata is uniqued by content, so the module can
// only be written out while `field` holds anything but `line`.
struct bridge_line {
  uint32_t *field;
  uint32_t line; // Never zero.
  uint32_t file; // An index into the survey's files.
  // For a place in code or a function's definition: the function's own field.
  const uint32_t *function;
};

struct bridge_file {
  LLVMMetadataRef node; // NULL for the lines that have no file.
  struct span directory;
  struct span name;
  struct span md5; // In hex, or empty.
};

// Both lists are in an order that depends on the module's structure alone.
// The lines of macros are left out.
struct bridge_survey {
  LIST(struct bridge_line) lines;
  LIST(struct bridge_file) files;
  // The fields of the functions in which a sample profile may look up line 0.
  LIST(const uint32_t *) functions_with_line_zero;
  LIST(struct span) assembly; // The module's, and each inline piece.
};

// Also removes the !srcloc cookies, which only the front end could decode.
void bridge_survey(LLVMModuleRef module, struct arena *arena,
                   struct bridge_survey *out);

// After this, the module can only be written out or freed.
void bridge_set_md5(LLVMMetadataRef file, const char *hex);

void bridge_drop_type_names(LLVMModuleRef module);

// Moves the declarations of variables to the end, in the order of their names.
void bridge_sort_declarations(LLVMModuleRef module);

G_END_DECLS
