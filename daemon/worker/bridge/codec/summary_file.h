// What the store keeps of a module for thin links.
#pragma once

#include "common/base/span.h"

G_BEGIN_DECLS

// Returns a thin module without its code, data and metadata: the symbol table
// and the summary, which are all that a thin link reads. Returns NULL for a
// file of any other kind, or one whose symbol table must be built from its IR.
GBytes *bridge_summarize(struct span bitcode);

G_END_DECLS
