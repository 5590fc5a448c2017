#include "daemon/worker/thin_link/thin_link.h"

#include "daemon/worker/runtime/llvm_options.h"
#include "daemon/worker/thin_link/index.h"

static bool has_ordinary_options(const struct options *options) {
  return options->opt_level && options->unified == UNIFIED_OFF &&
         !options->whole_program_visibility &&
         !options->always_emit_full_object && !*options->remarks.file &&
         options->reuse != REUSE_BACKENDS && !llvm_option_against_ir(options);
}

static bool has_ordinary_modules(const struct thin_link *link) {
  const struct thin_module *const *modules = link->summaries.modules;
  for (size_t i = 0; i < link->job->modules.count; i++)
    if (!modules[i]->summary.is_plain ||
        modules[i]->summary.flags != modules[0]->summary.flags ||
        modules[i]->symbol_count != link->job->modules.at[i].resolutions.size)
      return false;
  return true;
}

bool thin_link_run(const struct thin_link *link) {
  if (!has_ordinary_options(&link->job->options) || !has_ordinary_modules(link))
    return false;
  auto_index index = {link};
  combine_summaries(&index);
  apply_resolutions(&index);
  if (!mark_live(&index))
    return false;
  propagate_attributes(&index);
  choose_imports(&index);
  export_what_imports_use(&index);
  decide_linkages(&index);
  describe_backends(&index);
  return true;
}
