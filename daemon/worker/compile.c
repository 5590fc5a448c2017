#include "daemon/worker/compile.h"

#include "daemon/worker/code/generate.h"
#include "daemon/worker/jobs.h"
#include "daemon/worker/memo/memo.h"

static int optimize_module(struct run *run, struct bridge *bridge,
                           LLVMModuleRef module, struct error *err) {
  memo_begin(run);
  int rc = bridge_optimize(bridge, module, err);
  memo_end();
  return rc;
}

static int compile(struct run *run, struct span bitcode, bool optimize,
                   const struct side_files *files, GBytes **object,
                   struct error *err) {
  g_autoptr(bridge_t) bridge = NULL;
  g_autoptr(bridge_module_t) module = NULL;
  const char *name = run->job->modules.at[0].name;
  if (run_bridge(run, files, &bridge, err) < 0 ||
      bridge_module_parse(bridge, bitcode, name, &module, err) < 0 ||
      (optimize && optimize_module(run, bridge, module, err) < 0))
    return -1;
  return code_generate(run, bridge, module, object, err);
}

int compile_unit(struct run *run, struct span bitcode,
                 const struct side_files *files, GBytes **object,
                 struct error *err) {
  return compile(run, bitcode, true, files, object, err);
}

int codegen_run(struct run *run, GBytes **payload, struct error *err) {
  struct bridge_inputs inputs;
  if (run_inputs(run, &inputs, err) < 0)
    return -1;
  return compile(run, inputs.bitcode[0], false, &run->job->side_files, payload,
                 err);
}
