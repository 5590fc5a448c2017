#include "daemon/worker/function_cache/code/eligible.h"

#include "daemon/worker/runtime/llvm_options.h"

static bool is_supported_target(const char *triple) {
  return g_str_has_prefix(triple, "x86_64-") && strstr(triple, "-linux");
}

const char *code_module_obstacle(LLVMModuleRef module, const struct job *job,
                                 struct arena *arena) {
  const struct options *options = &job->options;
  if (!is_supported_target(LLVMGetTarget(module)))
    return "the target is not x86-64 Linux";
  if (options->all_block_sections || options->block_address_map ||
      digest_is_set(&options->block_sections_list))
    return "basic blocks have sections or an address map";
  if (*options->remarks.file || *job->side_files.remarks_output)
    return "remarks are on";
  // The passes that place them hash the names of inlined functions.
  if (LLVMGetNamedMetadataNumOperands(module, "llvm.pseudo_probe_desc"))
    return "the module has pseudo probes";
  if (LLVMGetModuleFlag(module, "kcfi-arity", strlen("kcfi-arity")))
    return "KCFI marks each function with its number of arguments";
  const char *other = llvm_option_against_code(options);
  return other ? arena_printf(arena, "the effect of %s is unknown", other)
               : NULL;
}

// Returns NULL if the function lacks the attribute.
static char *attribute_text(LLVMValueRef function, const char *name) {
  LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(
      function, LLVMAttributeFunctionIndex, name, strlen(name));
  if (!attribute)
    return NULL;
  unsigned size = 0;
  const char *text = LLVMGetStringAttributeValue(attribute, &size);
  return g_strndup(size ? text : "", size);
}

static bool has_attachment(LLVMValueRef function, const char *name) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  unsigned kind = LLVMGetMDKindIDInContext(context, name, strlen(name));
  size_t count = 0;
  LLVMValueMetadataEntry *all = LLVMGlobalCopyAllMetadata(function, &count);
  bool found = false;
  for (unsigned i = 0; i < count; i++)
    found |= LLVMValueMetadataEntriesGetKind(all, i) == kind;
  LLVMDisposeValueMetadataEntries(all);
  return found;
}

bool code_function_is_eligible(LLVMValueRef function) {
  // A machine pass writes the size of the stack arguments into it.
  if (has_attachment(function, "pcsections"))
    return false;
  // The first function that needs a thunk adds it to the module.
  g_autofree char *features = attribute_text(function, "target-features");
  if (features && (strstr(features, "+retpoline") || strstr(features, "+lvi-")))
    return false;
  // The frames of these decide on notes for the whole object.
  g_autofree char *split_stack = attribute_text(function, "split-stack");
  // Prologues of this convention read the module's own metadata.
  return !split_stack && LLVMGetFunctionCallConv(function) != LLVMHiPECallConv;
}
