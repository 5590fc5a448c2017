// A name's placeholder comes from the stable part of the name and, for a
// string, from its text. So it stays the same when symbols are added elsewhere.
//
// Some passes sort by name. Among variables and functions with the same stable
// part, placeholders therefore go by the order of the real names, which puts
// that order into the key. Strings are numbered anew by most edits, so their
// order is left out: see string_order.h.
#include "daemon/worker/module_cache/placeholders.h"

#include <inttypes.h>
#include <llvm-c/Comdat.h>
#include <stdlib.h>

#define PROMOTED ".llvm."
#define DIGITS "0123456789"
#define PLACEHOLDER_COUNT UINT64_C(1000000000000)

typedef void visit_fn(void *context, LLVMValueRef global);

static void each_global(LLVMModuleRef module, visit_fn *visit, void *context) {
  for (LLVMValueRef at = LLVMGetFirstGlobal(module); at;
       at = LLVMGetNextGlobal(at))
    visit(context, at);
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at;
       at = LLVMGetNextFunction(at))
    visit(context, at);
  for (LLVMValueRef at = LLVMGetFirstGlobalAlias(module); at;
       at = LLVMGetNextGlobalAlias(at))
    visit(context, at);
}

// The part of a name that is noise.
struct noise {
  size_t start;
  size_t end;
};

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

// Instrumentation records the name that a local had before its promotion.
static bool is_profiled_by_symbol(LLVMValueRef global) {
  static const char name[] = "PGOFuncName";
  if (!LLVMIsAFunction(global) || LLVMIsDeclaration(global))
    return false;
  unsigned kind = LLVMGetMDKindIDInContext(
      LLVMGetTypeContext(LLVMTypeOf(global)), name, strlen(name));
  size_t count = 0;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
  bool has_record = false;
  for (unsigned i = 0; i < count; i++)
    has_record |= LLVMValueMetadataEntriesGetKind(entries, i) == kind;
  LLVMDisposeValueMetadataEntries(entries);
  return !has_record;
}

bool is_literal(LLVMValueRef global) {
  return LLVMIsAGlobalVariable(global) && LLVMIsGlobalConstant(global) &&
         LLVMGetUnnamedAddress(global) == LLVMGlobalUnnamedAddr;
}

struct finder {
  struct arena *arena;
  bool keep_profiled;
  struct hidden_names literals;
  struct hidden_names ordered;
};

static void find_name(void *context, LLVMValueRef global) {
  struct finder *finder = context;
  size_t size = 0;
  const char *name = LLVMGetValueName2(global, &size);
  struct noise noise;
  if (!size || strlen(name) != size || !find_promotion(name, &noise) ||
      (finder->keep_profiled && is_profiled_by_symbol(global)))
    return;
  // Profiles know a function by all of its name before the promotion.
  if (LLVMIsAGlobalVariable(global))
    include_numbering(name, &noise);
  if (noise.end - noise.start > PLACEHOLDER_LONGEST_TEXT)
    return;
  struct arena *arena = finder->arena;
  struct real_name real = {
      .stem = arena_text(arena, span_of(name, noise.start)),
      .text = arena_text(arena,
                         span_of(name + noise.start, noise.end - noise.start)),
      .is_ordered = !is_literal(global)};
  struct hidden_names *names =
      real.is_ordered ? &finder->ordered : &finder->literals;
  list_push(
      arena, names->list,
      (struct hidden_name){global, real,
                           arena_text(arena, span_of_text(name + noise.end))});
}

static int compare_real_names(const void *a, const void *b) {
  size_t size = 0;
  return strcmp(
      LLVMGetValueName2(((const struct hidden_name *)a)->global, &size),
      LLVMGetValueName2(((const struct hidden_name *)b)->global, &size));
}

static uint64_t hash_of(struct span data) {
  struct digest digest = digest_fingerprint(data);
  uint64_t hash = 0;
  memcpy(&hash, digest.bytes, sizeof hash);
  return hash;
}

static uint64_t seed_of(const struct hidden_name *name) {
  uint64_t seed = hash_of(span_of_text(name->real.stem));
  if (name->real.is_ordered)
    return seed;
  LLVMValueRef initializer = LLVMGetInitializer(name->global);
  size_t size = 0;
  const char *data = initializer && LLVMIsAConstantDataSequential(initializer)
                         ? LLVMGetRawDataValues(initializer, &size)
                         : "";
  return seed ^ hash_of(span_of(data, size));
}

static void number_names(struct hidden_names *names, struct arena *arena) {
  g_autoptr(GHashTable) uses_by_seed = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
  FOR_EACH (name, names->list) {
    void *seed = GSIZE_TO_POINTER(seed_of(name));
    uint64_t uses = GPOINTER_TO_SIZE(g_hash_table_lookup(uses_by_seed, seed));
    uint64_t number = 0;
    do
      number = (GPOINTER_TO_SIZE(seed) + uses++) % PLACEHOLDER_COUNT;
    while (!g_hash_table_add(taken, GSIZE_TO_POINTER(number)));
    g_hash_table_insert(uses_by_seed, seed, GSIZE_TO_POINTER(uses));
    name->real.placeholder =
        arena_printf(arena, PLACEHOLDER_NAME_MARKER "%0*" PRIu64,
                     PLACEHOLDER_NAME_DIGITS, number);
  }
}

struct hidden_names choose_names(LLVMModuleRef module, bool keep_profiled,
                                 struct arena *arena,
                                 struct real_values *values) {
  struct finder finder = {arena, keep_profiled};
  each_global(module, find_name, &finder);
  struct hidden_names names = finder.ordered;
  if (names.list.count)
    qsort(names.list.at, names.list.count, sizeof *names.list.at,
          compare_real_names);
  FOR_EACH (literal, finder.literals.list)
    list_push(arena, names.list, *literal);
  number_names(&names, arena);
  FOR_EACH (name, names.list)
    list_push(arena, values->names, name->real);
  return names;
}

static LLVMComdatRef comdat_of(LLVMValueRef global) {
  return LLVMIsAGlobalObject(global) ? LLVMGetComdat(global) : NULL;
}

// A comdat that is named after its leader follows it.
static void rename_global(LLVMValueRef global, const char *name,
                          GHashTable *renamed_comdats) {
  LLVMModuleRef module = LLVMGetGlobalParent(global);
  LLVMComdatRef old = comdat_of(global);
  size_t size = 0;
  if (old &&
      old == LLVMGetOrInsertComdat(module, LLVMGetValueName2(global, &size))) {
    LLVMComdatRef renamed = LLVMGetOrInsertComdat(module, name);
    LLVMSetComdatSelectionKind(renamed, LLVMGetComdatSelectionKind(old));
    g_hash_table_insert(renamed_comdats, old, renamed);
  }
  LLVMSetValueName2(global, name, strlen(name));
}

static void follow_comdat(void *renamed_comdats, LLVMValueRef global) {
  LLVMComdatRef renamed =
      g_hash_table_lookup(renamed_comdats, comdat_of(global));
  if (renamed)
    LLVMSetComdat(global, renamed);
}

void set_names(LLVMModuleRef module, const struct hidden_names *names,
               bool keep_order) {
  g_autoptr(GHashTable) renamed_comdats = g_hash_table_new(NULL, NULL);
  FOR_EACH (name, names->list) {
    const char *text = keep_order ? name->real.text : PROMOTED;
    g_autofree char *hidden =
        g_strdup_printf("%s%s%s%02zu%s", name->real.stem, text,
                        name->real.placeholder, strlen(text), name->rest);
    rename_global(name->global, hidden, renamed_comdats);
  }
  if (g_hash_table_size(renamed_comdats))
    each_global(module, follow_comdat, renamed_comdats);
}
