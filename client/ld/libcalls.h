// The functions that code generation may call although no bitcode mentions
// them. An archive member that defines one must join the link before LTO.
#pragma once

#include "common/base/span.h"

bool libcalls_contain(const char *name);
