// Defines what takes the place of a function that a program's intercepts.def
// lists.
#pragma once

#include "intercepted_symbols.h"

// Declares the original as real_<name>, and opens the definition of on_<name>,
// which gets its calls. A member function's object is the first parameter. Use
// it outside any namespace.
#define INTERCEPT(Result, name, ...)                                           \
  Result real_##name(__VA_ARGS__) __asm__("__real_" INTERCEPTED_##name);       \
  Result on_##name(__VA_ARGS__) __asm__("__wrap_" INTERCEPTED_##name);         \
  Result on_##name(__VA_ARGS__)
