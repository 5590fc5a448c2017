// A thin backend: import, then find or compile the module that the import made.
#include "daemon/worker/jobs/jobs.h"
#include "daemon/worker/module_cache/skip_import.h"
#include "daemon/worker/profile/samples.h"

static enum module_cache_status build(struct run *run,
                                      const struct bridge_inputs *inputs,
                                      unsigned hiding, GBytes **object,
                                      struct error *err) {
  g_autoptr(bridge_t) importer = NULL;
  g_autoptr(bridge_module_t) module = NULL;
  struct span slice;
  if (run_bridge(run, &run->job->side_files, &importer, err) < 0 ||
      bridge_import(importer, inputs, &module, err) < 0 ||
      samples_slice(run, module, &slice, err) < 0)
    return MODULE_FAILED;
  if (samples_need_real_names())
    hiding &= ~HIDE_NAMES;
  struct canonical canonical = canonicalize(module, hiding, run->arena);
  // A skipped import could not repeat what this one has said.
  run_collect(run);
  bool was_silent = !run->product.diagnostics.count;
  const struct job *whole = run->job;
  run->job = samples_with_slice(run, slice);
  struct module_entry entry;
  enum module_cache_status status =
      module_cache_build(run, importer, &canonical, &entry, object, err);
  run->job = whole;
  if (status == MODULE_DONE && was_silent)
    skip_import_record(run, &entry);
  return status;
}

static int run_stock(struct run *run, const struct bridge_inputs *inputs,
                     GBytes **object, struct error *err) {
  g_autoptr(bridge_t) bridge = NULL;
  if (run_bridge(run, &run->job->side_files, &bridge, err) < 0)
    return -1;
  return bridge_thin_backend(bridge, inputs, object, err);
}

int backend_run(struct run *run, GBytes **payload, struct error *err) {
  profiler_stage(STAGE_IMPORT);
  bool is_stock = run->job->index.needs_index || run->job->is_mostly_data ||
                  run->job->options.reuse == REUSE_BACKENDS;
  if (!is_stock && (*payload = skip_import_try(run)))
    return 0;
  struct bridge_inputs inputs;
  if (run_inputs(run, &inputs, err) < 0)
    return -1;
  if (is_stock)
    return run_stock(run, &inputs, payload, err);
  enum module_cache_status status =
      build(run, &inputs, module_cache_hiding(run->job), payload, err);
  if (status == MODULE_UNRESTORABLE) {
    run->product = (struct product){0}; // The import will say it again.
    status = build(run, &inputs, HIDE_NOTHING, payload, err);
  }
  return status == MODULE_DONE ? 0 : -1;
}
