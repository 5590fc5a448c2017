// A name's placeholder comes from the stable part of the name and, for a
// string, from its text. So a function's references stay the same when symbols
// are added elsewhere, which the Function rung depends on.
#include "daemon/worker/unit/placeholders.h"

#include <inttypes.h>
#include <llvm-c/Comdat.h>

#define PROMOTED ".llvm."
#define DIGITS "0123456789"
#define PLACEHOLDER_COUNT UINT64_C(1000000000000)

struct namer {
  LLVMModuleRef module;
  const struct bridge_survey *survey;
  struct arena *arena;
  struct real_values *values;
  GHashTable *seeds;   // How often each seed has been used.
  GHashTable *taken;   // The placeholders.
  GHashTable *comdats; // From the old to the renamed.
};

// The part of a name that is noise.
struct noise {
  size_t start;
  size_t end;
};

bool assembly_mentions(const struct bridge_survey *survey, struct span text) {
  FOR_EACH (piece, survey->assembly)
    if (memmem(piece->data, piece->size, text.data, text.size))
      return true;
  return false;
}

// Finds ".llvm.123". Type test lowering may have added more after it.
static bool find_promotion(const char *name, struct noise *noise) {
  const char *suffix = g_strrstr(name, PROMOTED);
  if (!suffix)
    return false;
  const char *digits = suffix + strlen(PROMOTED);
  const char *end = digits + strspn(digits, DIGITS);
  *noise = (struct noise){(size_t)(suffix - name), (size_t)(end - name)};
  return end > digits && (!*end || *end == '.');
}

// Takes in the ".12" that makes a variable's name unique in its module, or all
// that follows "anon", which is a hash of the module's public names.
static void include_numbering(const char *name, struct noise *noise) {
  size_t start = noise->start;
  while (start && g_ascii_isdigit(name[start - 1]))
    start--;
  if (start < noise->start && start > 1 && name[start - 1] == '.')
    noise->start = g_str_has_prefix(name, "anon.") ? strlen("anon") : start - 1;
}

static bool is_local(LLVMValueRef global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  return linkage == LLVMPrivateLinkage || linkage == LLVMInternalLinkage;
}

static bool find_noise(const struct namer *namer, LLVMValueRef global,
                       const char *name, struct noise *noise) {
  // Profiles know a function by all of its name before the promotion.
  bool is_variable = LLVMIsAGlobalVariable(global) != NULL;
  if (find_promotion(name, noise)) {
    if (is_variable)
      include_numbering(name, noise);
    return true;
  }
  if (!is_variable || !is_local(global) || g_str_has_prefix(name, "llvm."))
    return false;
  noise->start = noise->end = strlen(name);
  include_numbering(name, noise);
  return (noise->start < noise->end || g_str_equal(name, ".str")) &&
         !assembly_mentions(namer->survey, span_of_text(name));
}

static uint64_t hash_of(struct span data) {
  struct digest digest = digest_fingerprint(data);
  uint64_t hash = 0;
  memcpy(&hash, digest.bytes, sizeof hash);
  return hash;
}

static struct span data_of(LLVMValueRef global) {
  LLVMValueRef initializer =
      LLVMIsAGlobalVariable(global) ? LLVMGetInitializer(global) : NULL;
  if (!initializer || !LLVMIsAConstantDataSequential(initializer))
    return span_of_text("");
  size_t size = 0;
  const char *data = LLVMGetRawDataValues(initializer, &size);
  return span_of(data, size);
}

static const char *new_placeholder(struct namer *namer, LLVMValueRef global,
                                   const char *stem) {
  void *seed =
      GSIZE_TO_POINTER(hash_of(span_of_text(stem)) ^ hash_of(data_of(global)));
  uint64_t uses = GPOINTER_TO_SIZE(g_hash_table_lookup(namer->seeds, seed));
  uint64_t number = 0;
  do
    number = (GPOINTER_TO_SIZE(seed) + uses++) % PLACEHOLDER_COUNT;
  while (!number || !g_hash_table_add(namer->taken, GSIZE_TO_POINTER(number)));
  g_hash_table_insert(namer->seeds, seed, GSIZE_TO_POINTER(uses));
  return arena_printf(namer->arena, PLACEHOLDER_NAME_MARKER "%0*" PRIu64,
                      PLACEHOLDER_NAME_DIGITS, number);
}

static LLVMComdatRef comdat_of(LLVMValueRef global) {
  return LLVMIsAGlobalObject(global) ? LLVMGetComdat(global) : NULL;
}

// A comdat that is named after its leader follows it.
static void rename_global(struct namer *namer, LLVMValueRef global,
                          const char *old_name, const char *name) {
  LLVMComdatRef old = comdat_of(global);
  if (old && old == LLVMGetOrInsertComdat(namer->module, old_name)) {
    LLVMComdatRef renamed = LLVMGetOrInsertComdat(namer->module, name);
    LLVMSetComdatSelectionKind(renamed, LLVMGetComdatSelectionKind(old));
    g_hash_table_insert(namer->comdats, old, renamed);
  }
  LLVMSetValueName2(global, name, strlen(name));
}

static void hide_name(struct namer *namer, LLVMValueRef global) {
  size_t size = 0;
  const char *name = LLVMGetValueName2(global, &size);
  struct noise noise;
  if (!size || strlen(name) != size || !find_noise(namer, global, name, &noise))
    return;
  struct real_name real = {
      .stem = arena_text(namer->arena, span_of(name, noise.start)),
      .text = arena_text(namer->arena,
                         span_of(name + noise.start, noise.end - noise.start))};
  real.placeholder = new_placeholder(namer, global, real.stem);
  list_push(namer->arena, namer->values->names, real);
  g_autofree char *hidden =
      g_strconcat(real.stem, real.placeholder, name + noise.end, NULL);
  rename_global(namer, global, name, hidden);
}

static void follow_comdat(struct namer *namer, LLVMValueRef global) {
  LLVMComdatRef renamed =
      g_hash_table_lookup(namer->comdats, comdat_of(global));
  if (renamed)
    LLVMSetComdat(global, renamed);
}

static void each_global(struct namer *namer,
                        void (*visit)(struct namer *, LLVMValueRef)) {
  LLVMModuleRef module = namer->module;
  for (LLVMValueRef at = LLVMGetFirstGlobal(module); at;
       at = LLVMGetNextGlobal(at))
    visit(namer, at);
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at;
       at = LLVMGetNextFunction(at))
    visit(namer, at);
  for (LLVMValueRef at = LLVMGetFirstGlobalAlias(module); at;
       at = LLVMGetNextGlobalAlias(at))
    visit(namer, at);
}

void hide_names(LLVMModuleRef module, const struct bridge_survey *survey,
                struct arena *arena, struct real_values *values) {
  g_autoptr(GHashTable) seeds = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) comdats = g_hash_table_new(NULL, NULL);
  struct namer namer = {module, survey, arena, values, seeds, taken, comdats};
  each_global(&namer, hide_name);
  if (g_hash_table_size(comdats))
    each_global(&namer, follow_comdat);
}
