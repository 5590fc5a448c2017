#include "daemon/worker/unit/canonical.h"

#include "daemon/worker/unit/placeholders.h"

#define EVERYTHING (HIDE_NAMES | HIDE_LINES | HIDE_TYPE_NAMES)

// LLVM's options that make a pass read, print or hash what would be hidden.
static const struct {
  const char *part;
  unsigned forbids;
} readers[] = {
    {"remarks", EVERYTHING},
    {"print-", EVERYTHING},
    {"embed-bitcode", EVERYTHING},
    {"inline-replay", EVERYTHING},
    {"memprof", EVERYTHING},
    {"debugify", EVERYTHING},
    {".llvm.", HIDE_NAMES},
    {"basic-block-sections", HIDE_NAMES},
    {"codegen-data", HIDE_NAMES},
    {"ctx-prof", HIDE_NAMES},
    {"fs-discriminator", HIDE_LINES},
    {"fs-profile", HIDE_LINES},
    {"pick-merged-source-locations", HIDE_LINES},
    // These choose encodings that the restorer does not rewrite.
    {"accel-tables", HIDE_LINES},
    {"crel", HIDE_LINES},
    {"dwarf64", HIDE_LINES},
};

unsigned hiding_for(const struct options *options) {
  // A pipeline of the user's own may hold any pass, such as gcov's.
  if (*options->pass_pipeline || options->debug_pass_manager)
    return HIDE_NOTHING;
  unsigned hiding = EVERYTHING;
  if (options->cs_profile_generate ||
      digest_is_set(&options->block_sections_list))
    hiding &= ~HIDE_NAMES;
  if (digest_is_set(&options->sample_profile))
    hiding |= KEEP_LINE_OFFSETS;
  FOR_EACH (argument, options->llvm_args)
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
      if (strstr(*argument, readers[i].part))
        hiding &= ~readers[i].forbids;
  return hiding;
}

static uint64_t flag_of(LLVMModuleRef module, const char *name) {
  LLVMMetadataRef flag = LLVMGetModuleFlag(module, name, strlen(name));
  if (!flag)
    return 0;
  LLVMValueRef value = NULL;
  LLVMValueRef wrapped =
      LLVMMetadataAsValue(LLVMGetModuleContext(module), flag);
  if (LLVMIsAValueAsMetadata(wrapped))
    LLVMGetMDNodeOperands(wrapped, &value);
  return LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : 0;
}

static unsigned forbidden_by(LLVMModuleRef module,
                             const struct bridge_survey *survey) {
  static const char probes[] = "llvm.pseudo_probe_desc";
  unsigned forbidden = 0;
  // The probe section holds a hash of each function's symbol.
  if (LLVMGetNamedMetadata(module, probes, strlen(probes)))
    forbidden |= HIDE_NAMES;
  // The debug info of a coroutine's frame is named after its types.
  if (survey->files.count && LLVMGetNamedFunction(module, "llvm.coro.begin"))
    forbidden |= HIDE_TYPE_NAMES;
  if (flag_of(module, "DWARF64") || flag_of(module, "Dwarf Version") == 2 ||
      flag_of(module, "CodeView") ||
      assembly_mentions(survey, span_of_text(".debug_info")))
    forbidden |= HIDE_LINES;
  return forbidden;
}

struct canonical canonicalize(LLVMModuleRef module, unsigned hiding,
                              struct arena *arena) {
  struct bridge_survey survey;
  bridge_survey(module, arena, &survey);
  struct canonical result = {.hiding = hiding & ~forbidden_by(module, &survey)};
  if (result.hiding & HIDE_NAMES)
    hide_names(module, &survey, arena, &result.values);
  if (result.hiding & HIDE_TYPE_NAMES)
    bridge_drop_type_names(module);
  // Importing moves each variable that the source merely mentions.
  bridge_sort_declarations(module);
  if ((result.hiding & HIDE_LINES) &&
      hide_lines(&survey, hiding & KEEP_LINE_OFFSETS, arena, &result.values))
    hide_checksums(&survey, arena, &result.values);
  else
    result.hiding &= ~HIDE_LINES;
  result.bitcode = arena_take(arena, bridge_module_write(module, false));
  reveal_lines(&survey);
  return result;
}
