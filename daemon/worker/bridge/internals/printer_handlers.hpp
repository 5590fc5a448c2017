#pragma once

#include <llvm/CodeGen/AsmPrinter.h>

namespace ltod::internals {

// Adds a handler that runs after the printer's own, such as DwarfDebug. The
// printer must be initialized. The public call only adds one before them.
void addLastHandler(llvm::AsmPrinter &printer,
                    std::unique_ptr<llvm::AsmPrinterHandler> handler);

} // namespace ltod::internals
