#include "daemon/worker/function_cache/code/code_cache.h"

#include "daemon/worker/bridge/api/machine_code.h"
#include "daemon/worker/function_cache/code/eligible.h"
#include "daemon/worker/function_cache/code/parallel_codegen.h"
#include "daemon/worker/function_cache/scope.h"

struct generation {
  struct run *run;
  struct fragments *fragments;
  struct parallel_codegen *parallel;
  struct digest configuration;
  // Of the function that is being compiled.
  struct digest key;
  size_t earlier_diagnostics;
};

static bool on_admits(void *context G_GNUC_UNUSED, LLVMValueRef function) {
  return code_function_is_eligible(function);
}

// Constant tables lead to further tables. Past this, a function is quicker to
// compile than to describe.
static size_t most_constants(size_t instructions) {
  return 200 * (instructions + 10);
}

static GBytes *on_find(void *context, const struct span *description,
                       size_t parts) {
  struct generation *generation = context;
  struct hasher hasher;
  hasher_init(&hasher, "machine code");
  hasher_add_digest(&hasher, &generation->configuration);
  for (size_t i = 0; i < parts; i++)
    hasher_add(&hasher, description[i]);
  generation->key = hasher_finish(&hasher);
  generation->earlier_diagnostics = generation->run->product.diagnostics.count;
  return fragments_get(generation->fragments, &generation->key);
}

// A function that made LLVM speak is compiled every time, so it speaks again.
static void on_keep(void *context, struct span code) {
  struct generation *generation = context;
  if (generation->run->product.diagnostics.count ==
      generation->earlier_diagnostics)
    fragments_put(generation->fragments, &generation->key, code);
}

static void on_finished(void *context, LLVMValueRef function,
                        enum replay_outcome outcome) {
  struct generation *generation = context;
  struct job_result *result = &generation->run->result;
  result->code_reused += outcome == REPLAY_REUSED;
  result->code_compiled += outcome != REPLAY_REUSED;
  parallel_codegen_advance(generation->parallel, function,
                           outcome == REPLAY_COMPILED);
}

int code_cache_generate(struct run *run, struct bridge *bridge,
                        LLVMModuleRef module, GBytes **object,
                        struct error *err) {
  if (!run_fragments(run))
    return bridge_codegen(bridge, module, object, err);
  run->result.code_obstacle =
      code_module_obstacle(module, run->job, run->arena);
  if (run->result.code_obstacle)
    return bridge_codegen(bridge, module, object, err);

  g_autoptr(parallel_codegen_t) parallel = parallel_codegen_new(run);
  struct generation generation = {
      run, run_fragments(run), parallel,
      function_scope_digest(&run->worker, &run->job->options)};
  struct replay_hooks hooks = {&generation, on_admits, most_constants,
                               on_find,     on_keep,   on_finished};
  g_autoptr(bridge_replay_t) replay = bridge_replay_new(&hooks);
  return bridge_codegen(bridge, module, object, err);
}
