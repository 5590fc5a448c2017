// LLVM's libraries are not instrumented, so they would not undo the marks that
// its inline allocators and containers set in our code. And LLVM gives threads
// a signal stack of its own, which ASan would try to unmap.

// NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
__attribute__((visibility("default"))) const char *
__asan_default_options(void) {
  return "allow_user_poisoning=0:detect_container_overflow=0:use_sigaltstack=0";
}
