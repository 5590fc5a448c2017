// The options under which functions are reused.
#include "daemon/worker/function_cache/scope.h"

#include "daemon/worker/profile/samples.h"
#include "daemon/worker/runtime/llvm_options.h"

static bool is_given(const char *text) {
  return text && *text;
}

bool function_scope_allows(const struct options *options) {
  return !llvm_option_against_ir(options) && !options_inspect(options) &&
         !options->debug_pass_manager && !is_given(options->pass_pipeline) &&
         !is_given(options->alias_pipeline);
}

// Module passes read profiles and leave what they found in the IR.
static void keep_presence(struct digest *file) {
  *file = (struct digest){{digest_is_set(file)}};
}

struct digest function_scope_digest(const struct digest *worker,
                                    const struct options *options) {
  struct options seen = *options;
  keep_presence(&seen.sample_profile);
  keep_presence(&seen.profile_remapping);
  keep_presence(&seen.cs_profile);
  keep_presence(&seen.block_sections_list);
  seen.dwo_dir = NULL; // It is named after the program being linked.
  seen.cs_profile_output = NULL;
  seen.llvm_args.count = 0;

  struct hasher hasher;
  hasher_init(&hasher, "optimized functions");
  hasher_add_digest(&hasher, worker);
  hasher_add_number(&hasher, samples_tuning());
  record_hash(&options_schema, &seen, &hasher);
  FOR_EACH (option, options->llvm_args)
    if (llvm_option_reaches_functions(*option))
      hasher_add_text(&hasher, *option);
  return hasher_finish(&hasher);
}
