#include "daemon/worker/module_cache/canonical.h"

#define EVERYTHING                                                             \
  (HIDE_NAMES | HIDE_LINES | HIDE_TYPE_NAMES | HIDE_SOURCE_COOKIES)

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
    {"merge-func", EVERYTHING},
    {".llvm.", HIDE_NAMES},
    {"basic-block-sections", HIDE_NAMES},
    {"codegen-data", HIDE_NAMES},
    {"ctx-prof", HIDE_NAMES},
    {"fs-discriminator", HIDE_LINES},
    {"fs-profile", HIDE_LINES},
    {"key-instructions", HIDE_LINES},
    {"pick-merged-source-locations", HIDE_LINES},
    // These choose encodings that the restorer does not rewrite.
    {"accel-tables", HIDE_LINES},
    {"crel", HIDE_LINES},
    {"dwarf-version", HIDE_LINES},
    {"dwarf64", HIDE_LINES},
};

unsigned hiding_for(const struct options *options) {
  // A pipeline of the user's own may hold any pass, such as gcov's. Functions
  // are merged by their metadata, and in the order of their names.
  if (*options->pass_pipeline || options->debug_pass_manager ||
      options->merge_functions)
    return HIDE_NOTHING;
  unsigned hiding = EVERYTHING;
  if (options->cs_profile_generate ||
      digest_is_set(&options->block_sections_list))
    hiding &= ~HIDE_NAMES;
  if (digest_is_set(&options->sample_profile))
    hiding |= KEEP_LINE_OFFSETS;
  if (digest_is_set(&options->cs_profile))
    hiding |= KEEP_PROFILED_NAMES;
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

// Whether assembly adds to the debug info that the restorer rewrites.
static bool has_debug_assembly(const struct bridge_contents *contents) {
  static const char *const signs[] = {".debug_info", ".debug_line", ".loc ",
                                      ".loc\t"};
  FOR_EACH (piece, contents->assembly)
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
      if (memmem(piece->data, piece->size, signs[i], strlen(signs[i])))
        return true;
  return false;
}

static unsigned forbidden_by(LLVMModuleRef module,
                             const struct bridge_contents *contents) {
  static const char probes[] = "llvm.pseudo_probe_desc";
  unsigned forbidden = 0;
  // The probe section holds a hash of each function's symbol.
  if (LLVMGetNamedMetadata(module, probes, strlen(probes)))
    forbidden |= HIDE_NAMES;
  // The debug info of a coroutine's frame is named after its types.
  if (contents->files.count && LLVMGetNamedFunction(module, "llvm.coro.begin"))
    forbidden |= HIDE_TYPE_NAMES;
  uint64_t version = flag_of(module, "Dwarf Version");
  // Merging locations in nested files compares the lines of different files.
  if ((version && version < 4) || flag_of(module, "DWARF64") ||
      flag_of(module, "CodeView") || has_debug_assembly(contents) ||
      contents->has_nested_files)
    forbidden |= HIDE_LINES;
  return forbidden;
}

// Most modules are never compiled, so their lines change only for the writing.
static GBytes *write_bitcode(const struct canonical *canonical) {
  size_t count = canonical->lines ? canonical->contents.lines.count : 0;
  const struct bridge_line *lines = canonical->contents.lines.at;
  for (size_t i = 0; i < count; i++)
    *lines[i].field = canonical->lines[i];
  GBytes *bitcode = bridge_module_write(canonical->module, false);
  for (size_t i = 0; i < count; i++)
    *lines[i].field = lines[i].line;
  return bitcode;
}

struct canonical canonicalize(LLVMModuleRef module, unsigned hiding,
                              struct arena *arena) {
  struct canonical result = {.module = module};
  bridge_list_contents(module, arena, &result.contents);
  result.hiding = hiding & ~forbidden_by(module, &result.contents);
  if (result.hiding & HIDE_NAMES)
    result.names = choose_names(module, hiding & KEEP_PROFILED_NAMES, arena,
                                &result.values);
  set_names(module, &result.names, false);
  if (result.hiding & HIDE_TYPE_NAMES)
    bridge_drop_type_names(module);
  if (result.hiding & HIDE_SOURCE_COOKIES)
    bridge_drop_source_cookies(module);
  if (result.hiding & HIDE_LINES)
    result.lines = choose_lines(&result.contents, hiding & KEEP_LINE_OFFSETS,
                                arena, &result.values);
  if (result.lines)
    hide_checksums(&result.contents, arena, &result.values);
  else
    result.hiding &= ~HIDE_LINES;
  result.bitcode = arena_take(arena, write_bitcode(&result));
  result.state = arena_take(arena, bridge_describe_state(module));
  return result;
}

LLVMModuleRef canonical_module(const struct canonical *canonical) {
  set_names(canonical->module, &canonical->names, true);
  for (size_t i = 0; canonical->lines && i < canonical->contents.lines.count;
       i++)
    bridge_set_line(&canonical->contents.lines.at[i], canonical->lines[i]);
  return canonical->module;
}
