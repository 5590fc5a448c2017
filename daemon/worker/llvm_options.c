#include "daemon/worker/llvm_options.h"

static bool fits(const char *option, const char *const *patterns,
                 size_t count) {
  option += strspn(option, "-");
  g_autofree char *name = g_strndup(option, strcspn(option, "="));
  for (size_t i = 0; i < count; i++)
    if (g_pattern_match_simple(patterns[i], name))
      return true;
  return false;
}

const char *llvm_option_like(const struct options *options,
                             const char *pattern) {
  FOR_EACH (option, options->llvm_args)
    if (fits(*option, &pattern, 1))
      return *option;
  return NULL;
}

const char *llvm_option_unlike(const struct options *options,
                               const char *const *patterns, size_t count) {
  FOR_EACH (option, options->llvm_args)
    if (!fits(*option, patterns, count))
      return *option;
  return NULL;
}
