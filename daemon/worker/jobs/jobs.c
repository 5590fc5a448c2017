#include "daemon/worker/jobs/jobs.h"

#include "daemon/worker/bridge/api/input_file.h"
#include "daemon/worker/function_cache/code/code_cache.h"
#include "daemon/worker/profile/samples.h"
#include "daemon/worker/profile/text_sizes.h"

static int scan_run(struct run *run, GBytes **payload, struct error *err) {
  struct bridge_inputs inputs;
  struct symbols symbols;
  activity_set_module(0);
  if (run_inputs(run, &inputs, err) < 0 ||
      bridge_scan(inputs.bitcode[0], run->arena, &symbols, err) < 0)
    return -1;
  *payload = record_encode(&symbols_schema, &symbols);
  return 0;
}

static int check_run(struct run *run, struct error *err) {
  struct bridge_inputs inputs;
  g_autoptr(bridge_t) bridge = NULL;
  if (run_inputs(run, &inputs, err) < 0 ||
      run_bridge(run, &(struct side_files){0}, &bridge, err) < 0)
    return -1;
  for (uint32_t i = 0; i < run->job->modules.count; i++) {
    activity_set_module(i);
    if (bridge_check(bridge, inputs.bitcode[i], err) < 0)
      return -1;
  }
  return 0;
}

// A partition of full LTO, which its plan has optimized.
static int codegen_run(struct run *run, GBytes **payload, struct error *err) {
  struct bridge_inputs inputs;
  g_autoptr(bridge_t) bridge = NULL;
  g_autoptr(bridge_module_t) module = NULL;
  if (run_inputs(run, &inputs, err) < 0 ||
      run_bridge(run, &run->job->side_files, &bridge, err) < 0 ||
      bridge_module_parse(bridge, inputs.bitcode[0],
                          run->job->modules.at[0].name, &module, err) < 0)
    return -1;
  return code_cache_generate(run, bridge, module, payload, err);
}

static bool wants_more(const struct run *run) {
  return run->result.want.blobs.count || run->result.want.names.count;
}

static int make(struct run *run, GBytes **payload, struct error *err) {
  static job_fn *const kinds[] = {[JOB_SCAN] = scan_run,
                                  [JOB_BACKEND] = backend_run,
                                  [JOB_CODEGEN] = codegen_run};
  const struct job *job = run->job;
  int rc = 0;
  if (samples_begin(run, err) < 0)
    rc = -1;
  else if (job->kind == JOB_PLAN)
    rc = plan_run(run, err);
  else if (job->kind == JOB_VERIFY)
    rc = verify_run(run, err);
  else if (job->kind == JOB_CHECK)
    rc = check_run(run, err);
  else if (job->kind < G_N_ELEMENTS(kinds) && job->modules.count)
    rc = kinds[job->kind](run, payload, err);
  else
    rc = error_set(err, "malformed job");
  run_collect(run);
  if (rc == 0 && (run->failed || wants_more(run)))
    return error_set(err, JOB_REPORTED_ERRORS);
  return rc;
}

static struct digest result_key(const struct run *run) {
  return run->reads.count ? job_key_with_reads(&run->job->key, run->reads.at,
                                               run->reads.count)
                          : run->job->key;
}

static int put(struct run *run, const struct digest *key, struct span payload,
               const struct product *product, struct error *err) {
  g_autoptr(GBytes) meta = record_encode(&product_schema, product);
  return run_put(run, ENTRY_OBJECT, key, payload, span_of_bytes(meta), err);
}

static int keep(struct run *run, GBytes *payload, struct error *err) {
  struct digest key = result_key(run);
  profiler_stage(STAGE_STORE);
  run->product.text = text_sizes_of(span_of_bytes(payload));
  if (put(run, &key, span_of_bytes(payload), &run->product, err) < 0)
    return -1;
  if (!run->reads.count)
    return 0;
  struct product pointer = {0};
  FOR_EACH (file, run->reads)
    list_push(run->arena, pointer.reads, file->name);
  return put(run, &run->job->key, span_of(NULL, 0), &pointer, err);
}

// Another link may have stored it since the daemon looked.
static bool has_result(struct run *run) {
  auto_entry entry = {0};
  struct product product;
  struct error ignored;
  return store_get(run->store, ENTRY_OBJECT, &run->job->key, &entry) &&
         record_decode(&product_schema, span_of_bytes(entry.meta), run->arena,
                       &product, &ignored) == 0 &&
         !product.reads.count;
}

static int answer(struct run *run, struct error *err) {
  enum job_kind kind = run->job->kind;
  g_autoptr(GBytes) payload = NULL;
  if (kind == JOB_PLAN || kind == JOB_CHECK || kind == JOB_VERIFY)
    return make(run, &payload, err);
  if (has_result(run)) {
    run->result.level = LEVEL_BACKEND;
    return 0;
  }
  return make(run, &payload, err) < 0 ? -1 : keep(run, payload, err);
}

void job_run(struct run *run) {
  struct error err;
  struct job_result *result = &run->result;
  profiler_start(run->job->kind);
  if (answer(run, &err) < 0) {
    if (result->outcome == OUTCOME_OK)
      result->outcome = OUTCOME_FAILED;
    result->reason = arena_text(run->arena, span_of_text(err.text));
  }
  result->samples = profiler_stop(run->arena);
  result->key = result_key(run);
  if (result->outcome != OUTCOME_OK || run->job->kind == JOB_PLAN)
    result->product = run->product;
}
