#include "common/wire/options.h"

#define F(name) FIELD(inspect_options, name)
static SCHEMA(inspect_options, F(emit), F(save_temps), F(emit_index_files),
              F(emit_imports_files), F(object_list), F(prefix_replace),
              F(stats_file), F(time_trace_file), F(time_trace_granularity_us));
#undef F

#define F(name) FIELD(remark_options, name)
static SCHEMA(remark_options, F(file), F(passes), F(format),
              F(hotness_threshold), F(with_hotness));
#undef F

#define F(name) FIELD(options, name)
SCHEMA(options, F(opt_level), F(codegen_level), F(partitions), F(relocation),
       F(unified), F(cpu), F(triple), F(function_sections), F(data_sections),
       F(address_significance), F(relax_relocations), F(disable_verify),
       F(disable_unrolling), F(merge_functions), F(whole_program_visibility),
       F(always_emit_full_object), F(debug_pass_manager), F(pass_pipeline),
       F(alias_pipeline), F(dwo_dir), F(sample_profile), F(profile_remapping),
       F(cs_profile), F(block_sections_list), F(cs_profile_generate),
       F(cs_profile_output), F(no_profile_mismatch_warning),
       F(all_block_sections), F(unique_block_section_names),
       F(block_address_map), CHILD(options, remarks, remark_options),
       CHILD(options, inspect, inspect_options), FIELD_LIST(options, llvm_args),
       F(validate_type_infos), F(all_vtables_have_type_infos), F(reuse),
       F(has_short_pointers));
#undef F

bool options_inspect(const struct options *options) {
  const struct inspect_options *inspect = &options->inspect;
  return inspect->emit != EMIT_OBJECTS || inspect->save_temps ||
         inspect->emit_index_files ||
         (inspect->stats_file && *inspect->stats_file) ||
         (inspect->time_trace_file && *inspect->time_trace_file);
}

bool options_read_paths(const struct options *options) {
  // These write a module's ID into its object, or seed random numbers with it.
  static const char *const readers[] = {"*alloc-token*",
                                        "codegen-data*",
                                        "enable-import-metadata",
                                        "lto-embed-bitcode",
                                        "*random-rate",
                                        "thinlto-workload-def",
                                        NULL};
  FOR_EACH (option, options->llvm_args)
    if (llvm_option_matches(*option, readers))
      return true;
  return options_inspect(options);
}

bool llvm_option_matches(const char *option, const char *const *patterns) {
  option += strspn(option, "-");
  g_autofree char *name = g_strndup(option, strcspn(option, "="));
  for (; *patterns; patterns++)
    if (g_pattern_match_simple(*patterns, name))
      return true;
  return false;
}
