// Puts placeholders into a module, and records what each stands for.
#pragma once

#include "daemon/worker/bridge/api/placeholders.h"
#include "daemon/worker/restore/values.h"

struct hidden_name {
  LLVMValueRef global;
  struct real_name real;
  const char *rest; // What follows the hidden text.
};

struct hidden_names {
  LIST(struct hidden_name) list;
};

// A string, or another constant whose address means nothing.
bool is_literal(LLVMValueRef global);

// Chooses placeholders for the suffixes of promoted locals. With
// `keep_profiled`, not for a function that a profile knows by its symbol.
struct hidden_names choose_names(LLVMModuleRef module, bool keep_profiled,
                                 struct arena *arena,
                                 struct real_values *values);

// Gives each global a name with its placeholder. With `keep_order`, the real
// text stays in front of that, so the names sort as the real ones do.
void set_names(LLVMModuleRef module, const struct hidden_names *names,
               bool keep_order);

// Lists the module's files and hides their checksums.
void hide_checksums(const struct bridge_contents *contents, struct arena *arena,
                    struct real_values *values);

// Returns a placeholder for each of the module's lines, or NULL if there are
// not enough. With `keep_offsets`, the distance of each line from the start of
// its function stays what a sample profile expects.
const uint32_t *choose_lines(const struct bridge_contents *contents,
                             bool keep_offsets, struct arena *arena,
                             struct real_values *values);
