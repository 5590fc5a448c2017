#include "daemon/worker/bridge/internals/printer_handlers.hpp"

#include <llvm/CodeGen/AsmPrinterHandler.h>

void ltod::internals::addLastHandler(
    llvm::AsmPrinter &printer,
    std::unique_ptr<llvm::AsmPrinterHandler> handler) {
  printer.Handlers.push_back(std::move(handler));
}
