// The order of promoted strings' names is in no key of the module cache, since
// any edit changes it. Scalar evolution alone reads it: it sorts the terms of
// f("a") + f("b") by those names. A module with such a sum is compiled in the
// real order like any other, but must not be stored.
#pragma once

#include "daemon/worker/bridge/api/bridge.h"

// Whether values that come from two different hidden strings meet in
// arithmetic. `module` has been optimized, with its placeholders.
bool string_order_may_show(LLVMModuleRef module);
