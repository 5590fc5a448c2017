#include "daemon/worker/module_cache/changes.h"

#include "daemon/worker/bridge/api/import_slice.h"

struct function_hashes changes_hash_functions(LLVMModuleRef slice,
                                              struct arena *arena) {
  struct function_hashes hashes = {0};
  for (LLVMValueRef function = LLVMGetFirstFunction(slice); function;
       function = LLVMGetNextFunction(function)) {
    if (LLVMIsDeclaration(function))
      continue;
    size_t size = 0;
    const char *name = LLVMGetValueName2(function, &size);
    const char *suffix = g_strstr_len(name, (gssize)size, ".llvm.");
    struct span stem = span_of(name, suffix ? (size_t)(suffix - name) : size);
    list_push(arena, hashes.list,
              (struct function_hash){arena_text(arena, stem),
                                     bridge_function_hash(function)});
  }
  return hashes;
}

static void report(struct run *run, uint32_t source, const char *function,
                   enum import_change change) {
  list_push(run->arena, run->result.changed_imports,
            (struct changed_import){run->job->modules.at[source].name, function,
                                    change});
}

void changes_report(struct run *run, uint32_t source,
                    struct function_hashes old, struct function_hashes new) {
  size_t reported = run->result.changed_imports.count;
  g_autoptr(GHashTable) unmatched = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH (function, old.list)
    g_hash_table_insert(unmatched, (void *)function->name, function);
  FOR_EACH (function, new.list) {
    const struct function_hash *before =
        g_hash_table_lookup(unmatched, function->name);
    if (!before || before->hash != function->hash)
      report(run, source, function->name,
             before ? IMPORT_CHANGED : IMPORT_ADDED);
    g_hash_table_remove(unmatched, function->name);
  }
  FOR_EACH (function, old.list)
    if (g_hash_table_contains(unmatched, function->name))
      report(run, source, function->name, IMPORT_REMOVED);
  if (reported == run->result.changed_imports.count)
    report(run, source, "", IMPORT_CHANGED);
}
