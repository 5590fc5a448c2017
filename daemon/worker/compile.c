#include "daemon/worker/compile.h"

#include "daemon/worker/code/generate.h"
#include "daemon/worker/jobs.h"
#include "daemon/worker/memo/memo.h"

int compile_module(struct run *run, struct bridge *bridge, LLVMModuleRef module,
                   GBytes **object, struct error *err) {
  memo_begin(run);
  int rc = bridge_optimize(bridge, module, err);
  memo_end();
  return rc < 0 ? rc : code_generate(run, bridge, module, object, err);
}

int codegen_run(struct run *run, GBytes **payload, struct error *err) {
  struct bridge_inputs inputs;
  g_autoptr(bridge_t) bridge = NULL;
  g_autoptr(bridge_module_t) module = NULL;
  if (run_inputs(run, &inputs, err) < 0 ||
      run_bridge(run, &run->job->side_files, &bridge, err) < 0 ||
      bridge_module_parse(bridge, inputs.bitcode[0],
                          run->job->modules.at[0].name, &module, err) < 0)
    return -1;
  return code_generate(run, bridge, module, payload, err);
}
