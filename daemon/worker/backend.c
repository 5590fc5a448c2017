// A thin backend: import, then compile what the import made.
#include "daemon/worker/compile.h"
#include "daemon/worker/jobs.h"

static int import_unit(struct bridge *bridge,
                       const struct bridge_inputs *inputs, GBytes **unit,
                       struct error *err) {
  g_autoptr(bridge_module_t) module = NULL;
  if (bridge_import(bridge, inputs, &module, err) < 0)
    return -1;
  *unit = bridge_module_write(module, false);
  return 0;
}

int backend_run(struct run *run, GBytes **payload, struct error *err) {
  const struct job *job = run->job;
  struct bridge_inputs inputs;
  g_autoptr(bridge_t) bridge = NULL;
  if (run_inputs(run, &inputs, err) < 0 ||
      run_bridge(run, &job->side_files, &bridge, err) < 0)
    return -1;
  if (job->brief.needs_index)
    return bridge_thin_backend(bridge, &inputs, payload, err);
  g_autoptr(GBytes) unit = NULL;
  if (import_unit(bridge, &inputs, &unit, err) < 0)
    return -1;
  return compile_unit(run, span_of_bytes(unit), &job->side_files, payload, err);
}
