// Plans a link: runs the thin link, and turns its decisions into keyed jobs.
#include "daemon/worker/jobs.h"
#include "daemon/worker/llvm_options.h"
#include "daemon/worker/memo/memo.h"
#include "daemon/worker/plan_files.h"
#include "daemon/worker/profile/match.h"
#include "daemon/worker/profile/text_sizes.h"

#define FULL_MODULE_NAME "ld-temp.o" // As LLVM calls it.

struct planner {
  struct run *run;
  struct bridge_link link;
  const char **input_names; // What a backend calls each input that it uses.
  struct error *err;
  int rc; // Callbacks cannot fail, so the first failure waits here.
};

// Gives a module the name of its source file, with a number if that is taken.
static const char *unique_name(struct run *run, GHashTable *counts,
                               const char *source) {
  const char *name = source;
  size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, source));
  // The empty name is LLVM's, for the summaries of full LTO.
  while (!*name || g_hash_table_contains(counts, name))
    name = arena_printf(run->arena, "%s #%zu", source, ++count);
  g_hash_table_insert(counts, (char *)name, GSIZE_TO_POINTER(1));
  g_hash_table_insert(counts, (char *)source, GSIZE_TO_POINTER(MAX(count, 1)));
  return name;
}

// LLVM numbers thin tasks after those of full LTO's partitions.
static uint32_t linker_task(const struct job *job, uint32_t task) {
  uint32_t partitions = MAX(job->options.partitions, 1);
  return task && !job->shards.count ? task + partitions - 1 : task;
}

static struct side_files side_files_of(struct run *run, uint32_t task) {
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

// Completes `job` and adds it to the plan.
static void add_job(struct planner *planner, struct job *job,
                    struct planned planned) {
  struct run *run = planner->run;
  job->side_files = side_files_of(run, planned.task);
  // What only the plan reads must not split the cache.
  job->options = run->job->options;
  job->options.dwo_dir = job->options.remarks.file = "";
  job->options.partitions = 0;
  job->options.always_emit_full_object = false;
  job_set_keys(job, &run->worker);
  planned.key = job->key;
  planned.name = job->modules.at[0].name;
  if (run->job->describe_all || !store_has(run->store, ENTRY_OBJECT, &job->key))
    planned.job = arena_take(run->arena, record_encode(&job_schema, job));
  list_push(run->arena, run->result.plan.objects, planned);
}

static void on_backend(void *context, const struct bridge_backend *backend) {
  struct planner *planner = context;
  const struct job *link = planner->run->job;
  struct job job = {.kind = JOB_BACKEND, .brief = backend->brief};
  // With code generation data, LLVM asks the index about the module.
  job.brief.needs_index |=
      llvm_option_like(&link->options, "codegen-data*") ||
      llvm_option_like(&link->options, "lto-embed-bitcode*");
  g_autofree struct job_module *modules =
      g_new(struct job_module, backend->sources.count);
  job.modules.at = modules;
  FOR_EACH (source, backend->sources)
    modules[job.modules.count++] =
        (struct job_module){planner->input_names[source->input],
                            link->modules.at[source->input].id, source->hash};
  add_job(planner, &job,
          (struct planned){.task = linker_task(link, backend->task),
                           .input = backend->sources.at[0].input,
                           .weight = backend->instructions});
}

static void put(struct planner *planner, enum entry_kind kind,
                const struct digest *key, struct span payload,
                struct span meta) {
  if (planner->rc == 0)
    planner->rc = run_put(planner->run, kind, key, payload, meta, planner->err);
}

static void on_full_module(void *context, LLVMModuleRef module) {
  enum { BYTES_PER_INSTRUCTION = 24 };
  struct planner *planner = context;
  g_autoptr(GBytes) bytes = bridge_module_write(module, true);
  struct span bitcode = span_of_bytes(bytes);
  struct job_module optimized = {FULL_MODULE_NAME, digest_of(bitcode)};
  struct job job = {.kind = JOB_CODEGEN, .modules = {&optimized, 1}};
  add_job(planner, &job,
          (struct planned){.input = NO_INPUT,
                           .weight = bitcode.size / BYTES_PER_INSTRUCTION});
  const struct plan *plan = &planner->run->result.plan;
  if (plan->objects.at[plan->objects.count - 1].job.size)
    put(planner, ENTRY_BLOB, &optimized.id, bitcode, span_of(NULL, 0));
}

// LLVM has generated this object itself, so it needs no job.
static void on_object(void *context, uint32_t task, struct span object) {
  struct planner *planner = context;
  struct run *run = planner->run;
  const struct job *job = run->job;
  task = linker_task(job, task);
  if (job->options.inspect.emit == EMIT_ASSEMBLY) {
    const char *name = task
                           ? arena_printf(run->arena, "%s%u", job->output, task)
                           : job->output;
    list_push(run->arena, run->product.outputs,
              (struct job_output){name, arena_copy(run->arena, object)});
    return;
  }
  struct planned planned = {task, NO_INPUT, FULL_MODULE_NAME,
                            digest_of(object)};
  g_autoptr(GBytes) meta = record_encode(
      &product_schema, &(struct product){.text = text_sizes_of(object)});
  put(planner, ENTRY_OBJECT, &planned.key, object, span_of_bytes(meta));
  list_push(run->arena, run->result.plan.objects, planned);
}

static int plan_link(struct planner *planner, struct error *err) {
  struct run *run = planner->run;
  const struct options *options = &run->job->options;
  struct bridge_link *link = &planner->link;

  // The remarks of full LTO are one file, so one job must write them all.
  if (!link->run_backends && !*options->remarks.file)
    link->on_full_module = on_full_module;

  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < run->job->modules.count; i++)
    planner->input_names[i] = unique_name(
        run, counts,
        options_inspect(options) ? run->job->modules.at[i].name
                                 : bridge_file_source(link->files[i]));
  link->names = planner->input_names;

  g_autoptr(bridge_t) bridge = NULL;
  if (run_bridge(run, &(struct side_files){0}, &bridge, err) < 0)
    return -1;
  memo_begin(run);
  int rc = bridge_link(bridge, link, err);
  memo_end();
  return rc;
}

static int plan_shard(struct planner *planner, uint32_t task,
                      struct error *err) {
  struct run *run = planner->run;
  const struct shard *shard = &run->job->shards.at[task];
  g_autoptr(GBytes) index = run_blob(run, &shard->index);
  if (!index)
    return 0; // The job now wants it, and runs again.
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
  LIST(const char *) names = {0};
  FOR_EACH (input, shard->sources) {
    planner->input_names[*input] = unique_name(
        run, counts, bridge_file_source(planner->link.files[*input]));
    list_push(run->arena, names, planner->input_names[*input]);
  }
  planner->link.names = names.at;
  activity_set_module(shard->input);
  return bridge_read_shard(&planner->link, task, span_of_bytes(index), err);
}

static int check_targets(struct run *run, struct bridge_file *const *files,
                         struct error *err) {
  const char *forced = run->job->options.triple;
  const char *checked = "";
  for (uint32_t i = 0; i < run->job->modules.count; i++) {
    const char *triple = *forced ? forced : bridge_file_triple(files[i]);
    if (*triple && strcmp(triple, checked) != 0 && !bridge_has_target(triple)) {
      activity_set_module(i);
      run->result.outcome = OUTCOME_UNSUPPORTED;
      return error_set(err, "ltod has no code generator for %s", triple);
    }
    checked = triple;
  }
  return 0;
}

int plan_run(struct run *run, struct error *err) {
  const struct job *job = run->job;
  struct bridge_file **files = NULL;
  bool run_backends =
      options_inspect(&job->options) ||
      llvm_option_like(&job->options, "codegen-data-thinlto-two*");
  // Such a link leaves statistics and code generation data in LLVM for good.
  run->result.worker_exits |= run_backends;
  if (plan_files_load(run, run_backends, &files, err) < 0 ||
      check_targets(run, files, err) < 0 || match_profile(run, files, err) < 0)
    return -1;
  meter_stage(STAGE_THIN_LINK);
  struct planner planner = {
      .run = run,
      .link = {.job = job,
               .files = files,
               .run_backends = run_backends,
               .keep_summaries = !run_backends && run->use_cache,
               .context = &planner,
               .on_read = activity_set_module,
               .on_backend = on_backend,
               .on_object = on_object},
      .input_names = (const char **)arena_alloc(run->arena, job->modules.count,
                                                sizeof(char *)),
      .err = err};
  if (!job->shards.count && plan_link(&planner, err) < 0)
    return -1;
  for (uint32_t task = 0; task < job->shards.count; task++)
    if (plan_shard(&planner, task, err) < 0)
      return -1;
  return planner.rc;
}
