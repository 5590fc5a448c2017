// Looks up, records and installs the results of function pipelines.
#include "daemon/worker/memo/memo.h"

#include "daemon/worker/memo/ahead.h"
#include "daemon/worker/memo/delta.h"
#include "daemon/worker/memo/scope.h"

// A single pass is about as quick as installing its result.
#define MIN_PASSES 2
// How many results one description may have, for modules that declare library
// functions differently.
#define MAX_VARIANTS 6

struct memo {
  struct fragments *fragments;
  struct digest scope;
  struct job_result *counts;
  struct ahead ahead;
};

static struct digest first_key(const struct memo *memo,
                               const struct bridge_pipeline *pipeline,
                               const struct bridge_description *description) {
  struct hasher hasher;
  hasher_init(&hasher, "function");
  hasher_add_digest(&hasher, &memo->scope);
  hasher_add_digest(&hasher, &pipeline->text);
  hasher_add(&hasher, description->context);
  hasher_add(&hasher, description->body);
  hasher_add(&hasher, description->use_order);
  return hasher_finish(&hasher);
}

static struct digest next_key(const struct digest *key,
                              const struct digest *meanings) {
  struct hasher hasher;
  hasher_init(&hasher, "function variant");
  hasher_add_digest(&hasher, key);
  hasher_add_digest(&hasher, meanings);
  return hasher_finish(&hasher);
}

// Which names the passes look up is known only once they have run. So a result
// lists them, and where they mean something else, leads on to another key. On a
// miss, `key` is where the result belongs.
static GBytes *find_result(struct memo *memo, struct bridge_function *function,
                           struct span body, struct digest *key) {
  for (int tries = 0; tries < MAX_VARIANTS; tries++) {
    g_autoptr(GBytes) delta = fragments_get(memo->fragments, key);
    g_autoptr(GBytes) result =
        delta ? delta_decode(body, span_of_bytes(delta)) : NULL;
    struct digest meanings;
    if (!result ||
        bridge_function_accepts(function, span_of_bytes(result), &meanings))
      return g_steal_pointer(&result);
    *key = next_key(key, &meanings);
  }
  return NULL;
}

static void keep_result(struct memo *memo, const struct digest *key,
                        struct span body, struct span result) {
  g_autoptr(GBytes) delta = delta_encode(body, result);
  if (delta)
    fragments_put(memo->fragments, key, span_of_bytes(delta));
}

// Returns whether the function was found. A miss installs its own result, so it
// leaves what a hit leaves.
static bool reuse(struct memo *memo, struct bridge_function *function,
                  const struct bridge_pipeline *pipeline) {
  struct bridge_description description;
  if (!bridge_function_describe(function, &description))
    return false;
  struct digest key = {0};
  g_autoptr(GBytes) found = NULL;
  if (memo->fragments) {
    key = first_key(memo, pipeline, &description);
    found = find_result(memo, function, description.body, &key);
  }
  struct span result =
      found ? span_of_bytes(found) : bridge_function_record(function);
  if (!result.size)
    return false;
  if (!found && memo->fragments)
    keep_result(memo, &key, description.body, result);
  if (ahead_step(&memo->ahead, found ? 0 : description.instruction_count))
    bridge_function_install(function, result);
  else
    bridge_function_skip(function);
  return found != NULL;
}

static void on_function(void *context, struct bridge_function *function) {
  struct memo *memo = context;
  struct bridge_pipeline pipeline = bridge_function_pipeline(function);
  if (pipeline.pass_count < MIN_PASSES)
    return;
  if (reuse(memo, function, &pipeline))
    memo->counts->functions_reused++;
  else
    memo->counts->functions_optimized++;
}

static void on_walk(void *context, struct bridge_walk *walk) {
  struct memo *memo = context;
  ahead_walk(&memo->ahead, walk);
}

static struct memo active;

void memo_begin(struct run *run) {
  const struct options *options = &run->job->options;
  active = (struct memo){.fragments = run_fragments(run),
                         .scope = memo_scope_digest(&run->worker, options),
                         .counts = &run->result,
                         .ahead = {.run = run}};
  if (active.fragments && memo_scope_allows(options))
    bridge_function_intercept(
        &(struct bridge_function_hooks){&active, on_function, on_walk});
}

void memo_end(void) {
  bridge_function_intercept(NULL);
  ahead_fini(&active.ahead);
}
