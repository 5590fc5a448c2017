// Some of LLVM's code writes to its own options: AArch64 sets the limits of
// jump tables there. A linker ends after one link, and a worker must forget.
#include "daemon/worker/bridge/api/bridge.h"

#include <llvm/Support/CommandLine.h>

using namespace llvm;

template <typename T> static std::vector<std::pair<cl::opt<T> *, T>> saved;

template <typename T> static void save() {
  saved<T>.clear();
  for (const auto &[name, option] : cl::getRegisteredOptions())
    if (auto *typed = dynamic_cast<cl::opt<T> *>(option))
      saved<T>.emplace_back(typed, typed->getValue());
}

template <typename T> static void restore() {
  for (auto [option, value] : saved<T>)
    option->setValue(value);
}

void bridge_options_save(void) {
  save<bool>();
  save<int>();
  save<unsigned>();
}

void bridge_options_restore(void) {
  restore<bool>();
  restore<int>();
  restore<unsigned>();
}
