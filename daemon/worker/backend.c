// A thin backend: import, then find or compile the unit that the import made.
#include "daemon/worker/jobs.h"
#include "daemon/worker/profile/samples.h"
#include "daemon/worker/unit/skip_import.h"

static enum unit_status build(struct run *run,
                              const struct bridge_inputs *inputs,
                              unsigned hiding, GBytes **object,
                              struct error *err) {
  g_autoptr(bridge_t) importer = NULL;
  g_autoptr(bridge_module_t) module = NULL;
  struct span slice;
  if (run_bridge(run, &run->job->side_files, &importer, err) < 0 ||
      bridge_import(importer, inputs, &module, err) < 0 ||
      samples_slice(run, module, &slice, err) < 0)
    return UNIT_FAILED;
  if (samples_need_real_names())
    hiding &= ~HIDE_NAMES;
  struct canonical canonical = canonicalize(module, hiding, run->arena);
  // A skipped import could not repeat what this one has said.
  run_collect(run);
  bool was_silent = !run->product.diagnostics.count;
  const struct job *whole = run->job;
  run->job = samples_with_slice(run, slice);
  struct unit unit;
  enum unit_status status =
      unit_build(run, importer, &canonical, &unit, object, err);
  run->job = whole;
  if (status == UNIT_DONE && was_silent)
    skip_import_record(run, &unit);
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
  meter_stage(STAGE_IMPORT);
  if ((*payload = skip_import_try(run)))
    return 0;
  struct bridge_inputs inputs;
  if (run_inputs(run, &inputs, err) < 0)
    return -1;
  if (run->job->brief.needs_index)
    return run_stock(run, &inputs, payload, err);
  enum unit_status status =
      build(run, &inputs, unit_hiding(run->job), payload, err);
  if (status == UNIT_UNRESTORABLE) {
    run->product = (struct product){0}; // The import will say it again.
    status = build(run, &inputs, HIDE_NOTHING, payload, err);
  }
  return status == UNIT_DONE ? 0 : -1;
}
