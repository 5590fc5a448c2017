// Describes the places in a line table that depend on whether two different
// placeholders stand for the same number. See restore/statements.h.
#pragma once

#include "daemon/worker/bridge/api/placeholders.h"

#include <llvm/CodeGen/AsmPrinter.h>

namespace ltod {

// A pass to add after `printer`. It fills `out`, and marks the rows.
llvm::Pass *createLineStepsPass(llvm::AsmPrinter &printer,
                                const bridge_line_steps &out);

} // namespace ltod
