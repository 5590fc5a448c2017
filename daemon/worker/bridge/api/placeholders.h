// Finds the parts of a module that an unrelated edit disturbs, so that its
// caller can put placeholders there.
#pragma once

#include "daemon/worker/bridge/api/bridge.h"

G_BEGIN_DECLS

// A line in the debug info. Metadata is filed by content, so while `field` is
// overwritten the module can only be written out. bridge_set_line lasts.
struct bridge_line {
  LLVMMetadataRef node;
  uint32_t *field;
  uint32_t line; // Never zero.
  uint32_t file; // An index into the list of files.
  // For a place in code or a function's definition: the function.
  LLVMMetadataRef function;
  uint32_t function_line;
};

struct bridge_debug_file {
  LLVMMetadataRef node; // NULL for the lines that have no file.
  struct span directory;
  struct span name;
  struct span md5; // In hex, or empty.
};

// The lists are in an order that depends on the module's structure alone.
struct bridge_contents {
  LIST(struct bridge_line) lines;
  LIST(struct bridge_debug_file) files;
  // The functions in which a sample profile may look up line 0.
  LIST(LLVMMetadataRef) functions_with_line_zero;
  LIST(struct span) assembly; // The module's, and each inline piece.
  // A scope that only changes the file holds a scope of yet another file.
  bool has_nested_files;
};

void bridge_list_contents(LLVMModuleRef module, struct arena *arena,
                          struct bridge_contents *out);

// No two lines or files may become equal that were not.
void bridge_set_line(const struct bridge_line *line, uint32_t value);
void bridge_set_md5(LLVMMetadataRef file, const char *hex);

void bridge_drop_type_names(LLVMModuleRef module);

// Removes the !srcloc cookies, which only the front end could decode.
void bridge_drop_source_cookies(LLVMModuleRef module);

// What passes can see of a module and its bitcode leaves out: the order of each
// value's uses, and the counter that makes new names unique.
GBytes *bridge_describe_state(LLVMModuleRef module);

// What the target machine took from the flags of the module that it was made
// for.
GBytes *bridge_describe_machine(const struct bridge *bridge);

// Moves the target machine, which bridge_import makes, to another bridge.
void bridge_move_machine(struct bridge *from, struct bridge *to);

struct bridge_line_steps {
  GArray *steps; // Of struct line_step; see restore/statements.h.
  // Whether one line of a file may have another placeholder in each function.
  bool is_per_function;
};

// Makes bridge_codegen append to `steps`, which must outlive the bridge.
void bridge_record_line_steps(struct bridge *bridge,
                              const struct bridge_line_steps *steps);

G_END_DECLS
