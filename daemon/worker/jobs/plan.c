// Plans a link: runs the thin link, and turns its decisions into keyed jobs.
#include "daemon/worker/bridge/api/thin_link.h"
#include "daemon/worker/function_cache/ir/ir_cache.h"
#include "daemon/worker/jobs/input_files.h"
#include "daemon/worker/jobs/jobs.h"
#include "daemon/worker/jobs/targets.h"
#include "daemon/worker/jobs/tasks.h"
#include "daemon/worker/profile/match.h"
#include "daemon/worker/runtime/llvm_options.h"
#include "daemon/worker/thin_link/thin_link.h"

struct planner {
  struct run *run;
  struct summaries summaries;
  struct bridge_link link;
  const char **names; // What a backend calls each input that it uses.
  struct error *err;
  int rc; // Callbacks cannot fail, so the first failure waits here.
};

// Completes `job` and adds it to the plan. Returns whether it may have to run.
static bool add_job(struct run *run, struct job *job, struct planned planned) {
  job->side_files = tasks_side_files(run, planned.task);
  // What only the plan reads must not split the cache.
  job->options = run->job->options;
  job->options.dwo_dir = job->options.remarks.file = "";
  job->options.partitions = 0;
  job->options.always_emit_full_object = false;
  planned.key = job->key = job_key(job, &run->worker);
  planned.name = job->modules.at[0].name;
  if (run->job->describe_all ||
      !store_has(run->store, ENTRY_OBJECT, &job->key)) {
    job->shape = job_shape(job, &run->worker);
    planned.job = arena_take(run->arena, record_encode(&job_schema, job));
  }
  list_push(run->arena, run->result.plan.objects, planned);
  return planned.job.size;
}

static void on_backend(void *context, const struct bridge_backend *backend) {
  const uint64_t LEAST_DATA_BYTES = 4 << 20, MOST_BYTES_PER_INSTRUCTION = 4096;
  struct planner *planner = context;
  const struct job *link = planner->run->job;
  struct job job = {.kind = JOB_BACKEND,
                    .index = backend->index,
                    .has_paths = link->has_paths};
  // With code generation data, LLVM asks the index about the module.
  job.index.needs_index |=
      llvm_option_like(&link->options, "codegen-data*") ||
      llvm_option_like(&link->options, "lto-embed-bitcode*");
  g_autofree struct job_module *modules =
      g_new(struct job_module, backend->sources.count);
  job.modules.at = modules;
  FOR_EACH (source, backend->sources)
    modules[job.modules.count++] =
        (struct job_module){planner->names[source->input],
                            link->modules.at[source->input].id, source->hash};
  uint32_t input = backend->sources.at[0].input;
  uint64_t bytes = planner->summaries.modules[input]->summary.bitcode_bytes;
  job.is_mostly_data = bytes > LEAST_DATA_BYTES + (backend->instructions *
                                                   MOST_BYTES_PER_INSTRUCTION);
  add_job(planner->run, &job,
          (struct planned){.task = backend->task,
                           .input = input,
                           .weight = backend->instructions,
                           .bytes = bytes});
}

static void on_partition(void *context, uint32_t task, struct span bitcode) {
  enum { BYTES_PER_INSTRUCTION = 24 };
  struct planner *planner = context;
  struct job_module optimized = {FULL_MODULE_NAME, digest_of(bitcode)};
  struct job job = {.kind = JOB_CODEGEN, .modules = {&optimized, 1}};
  struct planned planned = {.task = task,
                            .input = NO_INPUT,
                            .weight = bitcode.size / BYTES_PER_INSTRUCTION,
                            .bytes = bitcode.size};
  if (add_job(planner->run, &job, planned) && planner->rc == 0)
    planner->rc = run_put(planner->run, ENTRY_BLOB, &optimized.id, bitcode,
                          span_of(NULL, 0), planner->err);
}

static void on_object(void *context, uint32_t task, struct span object) {
  RUN_LOCK;
  struct planner *planner = context;
  if (planner->rc == 0)
    planner->rc = tasks_add_object(planner->run, task, object, planner->err);
}

static const char *name_of(const struct planner *planner, uint32_t input) {
  const struct job *job = planner->run->job;
  return job->has_paths ? job->modules.at[input].name
                        : planner->summaries.modules[input]->summary.source;
}

static const char *id_by_position(uint64_t number G_GNUC_UNUSED,
                                  const char *name, void *context) {
  const struct planner *planner = context;
  for (size_t i = 0; i < planner->run->job->modules.count; i++)
    if (g_str_equal(planner->names[i], name))
      return arena_printf(planner->run->arena, JOB_ID_MARK "%zu:" JOB_ID_MARK,
                          i);
  return name;
}

// The daemon knows the names only of the modules that have a backend.
static void put_positions_in_messages(struct planner *planner, int rc) {
  struct run *run = planner->run;
  FOR_EACH (diagnostic, run->product.diagnostics)
    diagnostic->text =
        job_replace_ids(diagnostic->text, id_by_position, planner, run->arena);
  if (rc < 0)
    error_format(
        planner->err, false, "%s",
        arena_printf(run->arena, "%s",
                     job_replace_ids(planner->err->text, id_by_position,
                                     planner, run->arena)));
}

static int plan_with_llvm(struct planner *planner, struct error *err) {
  struct run *run = planner->run;
  struct bridge_file **files = NULL;
  if (input_files_load(run, &files, err) < 0)
    return -1;
  planner->link.files = files;
  planner->link.names = planner->names;
  // The remarks of full LTO are one file, so one job must write them all.
  if (!*run->job->options.remarks.file)
    planner->link.on_partition = on_partition;

  g_autoptr(bridge_t) bridge = NULL;
  if (run_bridge(run, &(struct side_files){0}, &bridge, err) < 0)
    return -1;
  ir_cache_begin(run);
  int rc = bridge_link(bridge, &planner->link, err);
  ir_cache_end();
  put_positions_in_messages(planner, rc);
  return rc;
}

static int verify_plan(struct planner *planner, struct error *err) {
  struct plan *plan = &planner->run->result.plan;
  struct plan own = *plan;
  *plan = (struct plan){0};
  if (plan_with_llvm(planner, err) < 0)
    return -1;
  const struct planned *differing = plan_first_difference(plan, &own);
  if (!differing)
    return 0;
  activity_set_module(differing->input);
  return error_set(err,
                   "verification failed: the thin link differs from LLVM's; "
                   "LTOD_REUSE=backend uses that");
}

static int plan_link(struct planner *planner, struct error *err) {
  struct run *run = planner->run;
  size_t count = run->job->modules.count;
  for (uint32_t i = 0; i < count; i++)
    planner->names[i] = name_of(planner, i);
  tasks_make_unique(planner->names, count, run->arena);
  struct thin_link link = {run->job, planner->summaries, bridge_import_limits(),
                           planner, on_backend};
  if (!thin_link_run(&link))
    return plan_with_llvm(planner, err);
  return run->job->verify ? verify_plan(planner, err) : 0;
}

static int plan_shard(struct planner *planner, uint32_t task,
                      struct error *err) {
  struct run *run = planner->run;
  const struct shard *shard = &run->job->shards.at[task];
  g_autoptr(GBytes) index = run_blob(run, &shard->index);
  if (!index)
    return 0; // The job now wants it, and runs again.
  LIST(const char *) names = {0};
  FOR_EACH (input, shard->sources)
    list_push(run->arena, names, name_of(planner, *input));
  tasks_make_unique(names.at, names.count, run->arena);
  for (size_t i = 0; i < names.count; i++)
    planner->names[shard->sources.at[i]] = names.at[i];
  planner->link.names = names.at;
  activity_set_module(shard->input);
  return bridge_read_shard(&planner->link, task, span_of_bytes(index), err);
}

int plan_run(struct run *run, struct error *err) {
  const struct job *job = run->job;
  struct summaries summaries;
  if (summaries_load(run, &summaries, err) < 0)
    return -1;
  LIST(const struct module_summary *) plain = {0};
  for (size_t i = 0; i < job->modules.count; i++)
    list_push(run->arena, plain, &summaries.modules[i]->summary);
  if (targets_check(run, &summaries, err) < 0 ||
      match_profile(run, plain.at, err) < 0)
    return -1;
  profiler_stage(STAGE_THIN_LINK);
  if (!job->shards.count &&
      (options_inspect(&job->options) ||
       llvm_option_like(&job->options, "codegen-data-thinlto-two*")))
    return stock_link_run(run, err);
  struct planner planner = {.run = run,
                            .summaries = summaries,
                            .link = {.job = job,
                                     .context = &planner,
                                     .on_read = activity_set_module,
                                     .on_backend = on_backend,
                                     .on_object = on_object},
                            .names = (const char **)arena_alloc(
                                run->arena, job->modules.count, sizeof(char *)),
                            .err = err};
  if (!job->shards.count && plan_link(&planner, err) < 0)
    return -1;
  for (uint32_t task = 0; task < job->shards.count; task++)
    if (plan_shard(&planner, task, err) < 0)
      return -1;
  return planner.rc;
}
