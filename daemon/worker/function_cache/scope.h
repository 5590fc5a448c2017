// Which options allow functions to be reused, and which of them results depend
// on.
#pragma once

#include "common/wire/options.h"

G_BEGIN_DECLS

// False if the options ask to watch passes, or may add passes whose effects on
// a module are unknown.
bool function_scope_allows(const struct options *options);

// Results are shared by all links whose options have the same digest here.
struct digest function_scope_digest(const struct digest *worker,
                                    const struct options *options);

G_END_DECLS
