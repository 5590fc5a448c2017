#include "client/lib/link_options.h"

enum action {
  SET_SWITCH,  // To `value`.
  SET_NUMBER,  // To `value`.
  READ_NUMBER, // Up to `value`.
  READ_TEXT,
  READ_PAIR, // Text of the form "old;new".
  LOADS_PLUGIN,
  NEEDS_HOST,
  NO_EFFECT,
};

// An option that reads a value has it right after `name`.
struct rule {
  const char *name;
  enum action action;
  size_t offset;
  uint32_t value;
};

#define AT(member) offsetof(struct link_options, member)
#define SWITCH(name, member)                                                   \
  {name, SET_SWITCH, AT(member), true}, {                                      \
    "no-" name, SET_SWITCH, AT(member), false                                  \
  }

// The first rule that matches is taken.
static const struct rule rules[] = {
    {"O", READ_NUMBER, AT(sent.opt_level), 3},
    {"CGO", READ_TEXT, AT(codegen_level)},
    {"mcpu=native", NEEDS_HOST},
    {"-mcpu=native", NEEDS_HOST},
    {"mcpu=", READ_TEXT, AT(sent.cpu)},
    {"mtriple=", READ_TEXT, AT(sent.triple)},
    {"relocation=static", SET_NUMBER, AT(sent.relocation), RELOCATION_STATIC},
    {"relocation=pic", SET_NUMBER, AT(sent.relocation), RELOCATION_PIC},
    {"relocation=module", SET_NUMBER, AT(sent.relocation),
     RELOCATION_FROM_MODULE},
    SWITCH("thinlto", thin),
    SWITCH("unifiedlto", unified),
    {"jobs=", READ_TEXT, AT(jobs)},
    {"lto-partitions=", READ_NUMBER, AT(sent.partitions), 4096},
    SWITCH("function-sections", sent.function_sections),
    SWITCH("data-sections", sent.data_sections),
    SWITCH("addrsig", sent.address_significance),
    SWITCH("relax-relocations", sent.relax_relocations),
    {"unroll-loops", SET_SWITCH, AT(sent.disable_unrolling), false},
    {"no-unroll-loops", SET_SWITCH, AT(sent.disable_unrolling), true},
    SWITCH("disable-verify", sent.disable_verify),
    SWITCH("merge-functions", sent.merge_functions),
    SWITCH("whole-program-visibility", sent.whole_program_visibility),
    SWITCH("validate-type-infos", sent.validate_type_infos),
    SWITCH("all-vtables-have-type-infos", sent.all_vtables_have_type_infos),
    SWITCH("emit-empty-full-object", sent.always_emit_full_object),
    SWITCH("debug-pass-manager", sent.debug_pass_manager),
    {"newpm-passes=", READ_TEXT, AT(sent.pass_pipeline)},
    {"aa-pipeline=", READ_TEXT, AT(sent.alias_pipeline)},
    {"dwo_dir=", READ_TEXT, AT(sent.dwo_dir)},
    {"obj-path=", READ_TEXT, AT(object_path)},

    {"sample-profile=", READ_TEXT, AT(files[OPTION_FILE_SAMPLE_PROFILE])},
    {"profile-remapping=", READ_TEXT, AT(files[OPTION_FILE_REMAPPING])},
    {"cs-profile-path=", READ_TEXT, AT(files[OPTION_FILE_CS_PROFILE])},
    SWITCH("cs-profile-generate", sent.cs_profile_generate),
    {"pgo-warn-mismatch", SET_SWITCH, AT(sent.no_profile_mismatch_warning),
     false},
    {"no-pgo-warn-mismatch", SET_SWITCH, AT(sent.no_profile_mismatch_warning),
     true},
    {"basic-block-sections=", READ_TEXT, AT(files[OPTION_FILE_BLOCK_SECTIONS])},
    SWITCH("basic-block-address-map", sent.block_address_map),
    SWITCH("unique-basic-block-section-names", sent.unique_block_section_names),

    {"opt-remarks-filename=", READ_TEXT, AT(sent.remarks.file)},
    {"opt-remarks-passes=", READ_TEXT, AT(sent.remarks.passes)},
    {"opt-remarks-format=", READ_TEXT, AT(sent.remarks.format)},
    {"opt-remarks-hotness-threshold=", READ_TEXT,
     AT(sent.remarks.hotness_threshold)},
    SWITCH("opt-remarks-with-hotness", sent.remarks.with_hotness),

    SWITCH("save-temps", sent.inspect.save_temps),
    {"emit-asm", SET_NUMBER, AT(sent.inspect.emit), EMIT_ASSEMBLY},
    {"emit-llvm", SET_NUMBER, AT(sent.inspect.emit), EMIT_INTERNALIZED_BITCODE},
    {"emit-optimized-llvm", SET_NUMBER, AT(sent.inspect.emit),
     EMIT_OPTIMIZED_BITCODE},
    {"disable-output", SET_NUMBER, AT(sent.inspect.emit), EMIT_NOTHING},
    {"thinlto-index-only", SET_NUMBER, AT(sent.inspect.emit), EMIT_INDEX},
    {"thinlto-index-only=", READ_TEXT, AT(sent.inspect.object_list)},
    SWITCH("thinlto-emit-index-files", sent.inspect.emit_index_files),
    SWITCH("thinlto-emit-imports-files", sent.inspect.emit_imports_files),
    {"thinlto-prefix-replace=", READ_PAIR, AT(sent.inspect.prefix_replace)},
    {"thinlto-object-suffix-replace=", READ_PAIR, AT(suffix_replace)},
    {"stats-file=", READ_TEXT, AT(sent.inspect.stats_file)},
    {"time-trace=", READ_TEXT, AT(sent.inspect.time_trace_file)},
    {"time-trace-granularity=", READ_NUMBER,
     AT(sent.inspect.time_trace_granularity_us), UINT32_MAX},

    {"load-pass-plugin=", LOADS_PLUGIN},
    {"-load-pass-plugin=", LOADS_PLUGIN},
    {"-load=", LOADS_PLUGIN},
    {"--load=", LOADS_PLUGIN},
    // The store takes the place of LLVM's cache.
    {"cache-dir=", NO_EFFECT},
    {"cache-policy=", NO_EFFECT},
    {"new-pass-manager", NO_EFFECT},
};

static const struct {
  size_t offset;
  const char *kind;
} option_files[OPTION_FILE_COUNT] = {
    {AT(sent.sample_profile), "sample profile"},
    {AT(sent.profile_remapping), "profile remapping file"},
    {AT(sent.cs_profile), "profile"},
    {AT(sent.block_sections_list), "basic block section list"},
};

struct digest *link_options_digest(struct link_options *options,
                                   enum option_file file) {
  return G_STRUCT_MEMBER_P(options, option_files[file].offset);
}

const char *link_options_file_kind(enum option_file file) {
  return option_files[file].kind;
}

void link_options_init(struct link_options *options) {
  *options = (struct link_options){.sent = {.opt_level = 2,
                                            .relocation = RELOCATION_PIC,
                                            .function_sections = true,
                                            .data_sections = true,
                                            .address_significance = true,
                                            .relax_relocations = true}};
}

static int read_number(const char *option, const char *text, uint32_t most,
                       uint32_t *out, struct error *err) {
  guint64 number = 0;
  if (!g_ascii_string_to_unsigned(text, 10, 0, most, &number, NULL))
    return error_set(err, "%s: '%s' is not a number from 0 to %u", option, text,
                     most);
  *out = (uint32_t)number;
  return 0;
}

static int apply(struct link_options *options, const struct rule *rule,
                 const char *option, struct error *err) {
  void *member = G_STRUCT_MEMBER_P(options, rule->offset);
  const char *value = option + strlen(rule->name);
  switch (rule->action) {
  case SET_SWITCH:
    *(bool *)member = rule->value;
    break;
  case SET_NUMBER:
    *(uint32_t *)member = rule->value;
    break;
  case READ_NUMBER:
    return read_number(option, value, rule->value, member, err);
  case READ_PAIR:
  case READ_TEXT:
    if (rule->action == READ_PAIR && *value && !strchr(value, ';'))
      return error_set(err, "%s: the value must be 'old;new'", option);
    *(const char **)member = value;
    break;
  case LOADS_PLUGIN:
    options->unsupported = "load pass plugins";
    break;
  case NEEDS_HOST: // The worker may run on another machine.
    options->unsupported = "detect the CPU";
    break;
  case NO_EFFECT:
    break;
  }
  return 0;
}

static bool matches(const struct rule *rule, const char *option) {
  return rule->action == SET_SWITCH || rule->action == SET_NUMBER
             ? strcmp(option, rule->name) == 0
             : g_str_has_prefix(option, rule->name);
}

static const struct rule *find_rule(const char *option) {
  for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
    if (matches(&rules[i], option))
      return &rules[i];
  return NULL;
}

enum option_effect link_options_effect(const char *option) {
  const struct rule *rule = find_rule(option);
  if (!rule)
    return OPTION_UNKNOWN;
  return rule->action == NO_EFFECT ? OPTION_HAS_NO_EFFECT : OPTION_HAS_EFFECT;
}

int link_options_parse(struct link_options *options, const char *option,
                       struct arena *arena, struct error *err) {
  option = arena_printf(arena, "%s", option);
  const struct rule *rule = find_rule(option);
  if (rule)
    return apply(options, rule, option, err);
  // LLVM's options may take their value from the next argument.
  if (*option == '-' || options->after_llvm_arg) {
    list_push(arena, options->sent.llvm_args, option);
    options->after_llvm_arg = *option == '-' && !strchr(option, '=');
    return 0;
  }
  return *option ? error_set(err, "unknown LTO option '%s'", option) : 0;
}

static void settle_block_sections(struct link_options *options) {
  const char **value = &options->files[OPTION_FILE_BLOCK_SECTIONS];
  if (!*value)
    return;
  options->sent.all_block_sections = strcmp(*value, "all") == 0;
  options->sent.block_address_map |= strcmp(*value, "labels") == 0;
  if (g_strv_contains((const char *[]){"all", "labels", "none", NULL}, *value))
    *value = NULL;
}

static void add_hot_cold_split(struct options *sent,
                               const struct settings *settings) {
  if (!settings_has(settings, SETTING_HOT_COLD_THRESHOLD))
    return;
  list_push(settings->arena, sent->llvm_args, "-hot-cold-split");
  list_push(settings->arena, sent->llvm_args,
            arena_printf(settings->arena,
                         "-hotcoldsplit-threshold=%" G_GUINT64_FORMAT,
                         settings->of[SETTING_HOT_COLD_THRESHOLD].number));
}

// To LLVM, "all" and 0 both mean as many jobs as the machine can run.
static int settle_jobs(const char *jobs, struct settings *settings,
                       struct error *err) {
  if (!jobs || g_strv_contains((const char *[]){"", "all", "0", NULL}, jobs))
    return 0;
  return settings_set(settings, "jobs", jobs, "the link's options", err);
}

int link_options_finish(struct link_options *options, struct settings *settings,
                        struct error *err) {
  struct options *sent = &options->sent;
  if (options->unified)
    sent->unified = options->thin ? UNIFIED_THIN : UNIFIED_FULL;
  if (sent->cs_profile_generate)
    sent->cs_profile_output =
        g_steal_pointer(&options->files[OPTION_FILE_CS_PROFILE]);
  if (sent->inspect.object_list)
    sent->inspect.emit = EMIT_INDEX;
  sent->always_emit_full_object |=
      options->object_path && *options->object_path;
  settle_block_sections(options);
  add_hot_cold_split(sent, settings);
  sent->reuse = (enum reuse)settings->of[SETTING_REUSE].number;
  sent->codegen_level = MAX(sent->opt_level, 2);
  if (options->codegen_level && read_number("CGO", options->codegen_level, 3,
                                            &sent->codegen_level, err) < 0)
    return -1;
  return settle_jobs(options->jobs, settings, err);
}
