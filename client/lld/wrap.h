// With --wrap=memcpy, LTO removes a wrapper in bitcode if nothing calls memcpy
// yet. Code generation may then add such a call.
#pragma once

#include "client/lld/lld.h"

#define WRAPPER_PREFIX "__wrap_"

// Appends to `out` each of `wrapped` whose wrapper is among `symbols`, and may
// be removed.
void wrap_list_removable(text_list wrapped, const struct ltod_symbols *symbols,
                         struct span resolutions, struct arena *arena,
                         text_list *out);

// Whether `objects` call `name`, and no longer have its wrapper.
bool wrap_is_missed(const char *name, lld_object_list objects);
