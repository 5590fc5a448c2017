#include "daemon/worker/jobs/tasks.h"

#include "daemon/worker/profile/text_sizes.h"

void tasks_make_unique(const char **names, size_t count, struct arena *arena) {
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < count; i++) {
    const char *wanted = names[i];
    size_t taken = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, wanted));
    // The empty name is LLVM's, for the summaries of full LTO.
    while (!*names[i] || g_hash_table_contains(counts, names[i]))
      names[i] = arena_printf(arena, "%s #%zu", wanted, ++taken);
    g_hash_table_insert(counts, (char *)names[i], GSIZE_TO_POINTER(1));
    if (taken)
      g_hash_table_insert(counts, (char *)wanted, GSIZE_TO_POINTER(taken));
  }
}

struct side_files tasks_side_files(struct run *run, uint32_t task) {
  const struct job *job = run->job;
  if (job->shards.count) {
    const struct shard *shard = &job->shards.at[task];
    return (struct side_files){shard->dwo_name, shard->dwo_output,
                               shard->remarks_output};
  }
  const struct options *options = &job->options;
  struct side_files files = {0};
  if (*options->dwo_dir)
    files.dwo_name = files.dwo_output =
        arena_printf(run->arena, "%s%s%u.dwo", options->dwo_dir,
                     g_str_has_suffix(options->dwo_dir, "/") ? "" : "/", task);
  if (*options->remarks.file)
    files.remarks_output =
        arena_printf(run->arena, "%s.thin.%u.%s", options->remarks.file, task,
                     options->remarks.format);
  return files;
}

int tasks_add_object(struct run *run, uint32_t task, struct span object,
                     struct error *err) {
  struct planned planned = {task, NO_INPUT, FULL_MODULE_NAME,
                            digest_of(object)};
  g_autoptr(GBytes) meta = record_encode(
      &product_schema, &(struct product){.text = text_sizes_of(object)});
  list_push(run->arena, run->result.plan.objects, planned);
  return run_put(run, ENTRY_OBJECT, &planned.key, object, span_of_bytes(meta),
                 err);
}
