// Between our types and LLVM's.
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Error.h>

namespace ltod {

// Gives 0 for success. Otherwise fills `err` and gives -1.
inline int report(llvm::Error failure, struct error *err) {
  if (!failure)
    return 0;
  return error_set(err, "%s", llvm::toString(std::move(failure)).c_str());
}

// Hands out a buffer without copying it.
inline GBytes *toBytes(llvm::SmallVector<char, 0> &&buffer) {
  using Buffer = llvm::SmallVector<char, 0>;
  auto *owner = new Buffer(std::move(buffer));
  return g_bytes_new_with_free_func(
      owner->data(), owner->size(),
      [](void *data) { delete static_cast<Buffer *>(data); }, owner);
}

inline llvm::StringRef toRef(struct span span) {
  return {reinterpret_cast<const char *>(span.data), span.size};
}

inline struct span toSpan(llvm::StringRef ref) {
  return span_of(ref.data(), ref.size());
}

} // namespace ltod
