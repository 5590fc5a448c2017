// Jobs in which LLVM does a whole link by itself, as it does in a linker: with
// the inputs' own paths, and with no cache, placeholder or hook.
#include "daemon/worker/bridge/api/stock_link.h"
#include "daemon/worker/jobs/jobs.h"
#include "daemon/worker/jobs/targets.h"
#include "daemon/worker/jobs/tasks.h"

struct stock {
  struct run *run;
  struct bridge_stock_link link;
  GHashTable *objects; // By task.
};

static void on_object(void *context, uint32_t task, struct span object) {
  RUN_LOCK;
  const struct stock *stock = context;
  g_hash_table_insert(stock->objects, GUINT_TO_POINTER(task),
                      g_bytes_new(object.data, object.size));
}

static bool is_in_share(void *context, uint32_t task) {
  const struct job *job = ((const struct stock *)context)->run->job;
  return task % MAX(job->verification.share_count, 1) ==
         job->verification.share;
}

static int run_shard(struct stock *stock, uint32_t task, struct error *err) {
  struct run *run = stock->run;
  struct side_files files = tasks_side_files(run, task);
  g_autoptr(bridge_t) bridge = NULL;
  g_autoptr(GBytes) index = run_blob(run, &run->job->shards.at[task].index);
  if (!index)
    return error_set(err, "an input is missing");
  if (run_bridge(run, &files, &bridge, err) < 0)
    return -1;
  return bridge_stock_shard(bridge, &stock->link, task, span_of_bytes(index),
                            err);
}

static int run_llvm(struct stock *stock, struct error *err) {
  struct run *run = stock->run;
  const struct job *job = run->job;
  const char **names =
      (const char **)arena_alloc(run->arena, job->modules.count, sizeof *names);
  for (size_t i = 0; i < job->modules.count; i++)
    names[i] = job->modules.at[i].name;
  tasks_make_unique(names, job->modules.count, run->arena);
  stock->link.names = names;
  stock->link.context = stock;
  stock->link.on_object = on_object;
  if (run_inputs(run, &stock->link.inputs, err) < 0)
    return -1;
  for (uint32_t task = 0; task < job->shards.count; task++)
    if (is_in_share(stock, task) && run_shard(stock, task, err) < 0)
      return -1;
  if (job->shards.count)
    return 0;
  g_autoptr(bridge_t) bridge = NULL;
  if (run_bridge(run, &(struct side_files){0}, &bridge, err) < 0)
    return -1;
  return bridge_stock_link(bridge, &stock->link, err);
}

static GHashTable *new_objects(void) {
  return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
}

static void add_assembly(struct run *run, uint32_t task, GBytes *text) {
  const char *output = run->job->output;
  list_push(run->arena, run->product.outputs,
            (struct job_output){
                task ? arena_printf(run->arena, "%s%u", output, task) : output,
                arena_take(run->arena, g_bytes_ref(text))});
}

int stock_link_run(struct run *run, struct error *err) {
  g_autoptr(GHashTable) objects = new_objects();
  // Such a link leaves statistics and code generation data in LLVM for good.
  run->result.worker_exits = true;
  if (run_llvm(&(struct stock){run, .objects = objects}, err) < 0)
    return -1;
  GHashTableIter each;
  void *task = NULL;
  GBytes *object = NULL;
  g_hash_table_iter_init(&each, objects);
  while (g_hash_table_iter_next(&each, &task, (void **)&object))
    if (run->job->options.inspect.emit == EMIT_ASSEMBLY)
      add_assembly(run, GPOINTER_TO_UINT(task), object);
    else if (tasks_add_object(run, GPOINTER_TO_UINT(task),
                              span_of_bytes(object), err) < 0)
      return -1;
  return 0;
}

static bool has_written(const struct run *run, const struct job_output *file) {
  FOR_EACH (output, run->product.outputs)
    if (g_str_equal(output->name, file->name))
      return span_equal(output->data, file->data);
  return false;
}

static int compare(struct run *run, const struct expected_object *expected,
                   GBytes *object, struct error *err) {
  auto_entry entry = {0};
  struct product product;
  activity_set_module(expected->input);
  if (!store_get(run->store, ENTRY_OBJECT, &expected->key, &entry) ||
      record_decode(&product_schema, span_of_bytes(entry.meta), run->arena,
                    &product, err) < 0) {
    run->result.outcome = OUTCOME_UNAVAILABLE;
    return error_set(err, "its object has vanished from the cache");
  }
  const char *differing =
      object && g_bytes_equal(object, entry.payload) ? NULL : "its object";
  FOR_EACH (output, product.outputs)
    if (!has_written(run, output))
      differing = output->name;
  if (!differing)
    return 0;
  return error_set(
      err,
      "verification failed: %s differs from what LLVM alone makes; "
      "LTOD_REUSE=module or LTOD_REUSE=backend reuses less",
      differing);
}

int verify_run(struct run *run, struct error *err) {
  g_autoptr(GHashTable) objects = new_objects();
  struct stock stock = {run, {.wants_task = is_in_share}, objects};
  struct summaries summaries;
  if (summaries_load(run, &summaries, err) < 0 ||
      targets_check(run, &summaries, err) < 0 || run_llvm(&stock, err) < 0)
    return -1;
  run_collect(run);
  if (run->failed || run->result.want.names.count)
    return 0;                         // What it has made is not the whole.
  run->product.diagnostics.count = 0; // The link has its own.
  FOR_EACH (expected, run->job->verification.objects) {
    void *task = GUINT_TO_POINTER(expected->task);
    if (is_in_share(&stock, expected->task) &&
        compare(run, expected, g_hash_table_lookup(objects, task), err) < 0)
      return -1;
    g_hash_table_remove(objects, task);
  }
  activity_set_module(NO_INPUT);
  return g_hash_table_size(objects)
             ? error_set(err,
                         "verification failed: LLVM alone makes more objects")
             : 0;
}
