// Looks up, records and installs the results of function pipelines.
#include "daemon/worker/function_cache/ir/ir_cache.h"

#include "daemon/worker/function_cache/ir/delta.h"
#include "daemon/worker/function_cache/ir/parallel_opt.h"
#include "daemon/worker/function_cache/scope.h"

// A single pass is about as quick as installing its result.
#define MIN_PASSES 2
// How many results one description may have, for modules that answer its passes
// differently.
#define MAX_VARIANTS 6

struct ir_cache {
  struct fragments *fragments;
  struct digest scope;
  struct job_result *counts;
  struct parallel_opt parallel;
};

static struct digest first_key(const struct ir_cache *cache,
                               const struct bridge_pipeline *pipeline,
                               const struct bridge_description *description) {
  struct hasher hasher;
  hasher_init(&hasher, "function");
  hasher_add_digest(&hasher, &cache->scope);
  hasher_add_digest(&hasher, &pipeline->text);
  hasher_add(&hasher, description->context);
  hasher_add(&hasher, description->body);
  hasher_add(&hasher, description->use_order);
  return hasher_finish(&hasher);
}

static struct digest next_key(const struct digest *key,
                              const struct digest *difference) {
  struct hasher hasher;
  hasher_init(&hasher, "function variant");
  hasher_add_digest(&hasher, key);
  hasher_add_digest(&hasher, difference);
  return hasher_finish(&hasher);
}

// What the passes ask of the module is known only once they have run. So a
// result lists that, and where an answer differs, leads on to another key. On a
// miss, `key` is where the result belongs.
static GBytes *find_result(struct ir_cache *cache,
                           struct bridge_function *function, struct span body,
                           struct digest *key) {
  for (int tries = 0; tries < MAX_VARIANTS; tries++) {
    g_autoptr(GBytes) delta = fragments_get(cache->fragments, key);
    g_autoptr(GBytes) result =
        delta ? delta_decode(body, span_of_bytes(delta)) : NULL;
    struct digest difference;
    if (!result ||
        bridge_function_accepts(function, span_of_bytes(result), &difference))
      return g_steal_pointer(&result);
    *key = next_key(key, &difference);
  }
  return NULL;
}

static void keep_result(struct ir_cache *cache, const struct digest *key,
                        struct span body, struct span result) {
  g_autoptr(GBytes) delta = result.size ? delta_encode(body, result) : NULL;
  if (delta)
    fragments_put(cache->fragments, key, span_of_bytes(delta));
}

// Returns whether the function was found.
static bool reuse(struct ir_cache *cache, struct bridge_function *function,
                  const struct bridge_pipeline *pipeline) {
  // Past these, describing a function costs more than optimizing it.
  static const struct bridge_description_limits limits = {
      .per_function = 5000, .per_instruction = 100};
  struct bridge_description description;
  if (!bridge_function_describe(function, &limits, &description))
    return false;
  struct digest key = first_key(cache, pipeline, &description);
  g_autoptr(GBytes) found =
      find_result(cache, function, description.body, &key);
  if (!found) {
    keep_result(cache, &key, description.body,
                bridge_function_record(function));
    parallel_opt_step(&cache->parallel, description.instruction_count);
  } else if (parallel_opt_step(&cache->parallel, 0)) {
    bridge_function_install(function, span_of_bytes(found));
  } else {
    bridge_function_skip(function);
  }
  return found != NULL;
}

static void on_function(void *context, struct bridge_function *function) {
  struct ir_cache *cache = context;
  struct bridge_pipeline pipeline = bridge_function_pipeline(function);
  if (pipeline.pass_count < MIN_PASSES)
    return;
  if (reuse(cache, function, &pipeline))
    cache->counts->functions_reused++;
  else
    cache->counts->functions_optimized++;
}

static void on_walk(void *context, struct bridge_walk *walk) {
  struct ir_cache *cache = context;
  parallel_opt_walk(&cache->parallel, walk);
}

static struct ir_cache active;

void ir_cache_begin(struct run *run) {
  const struct options *options = &run->job->options;
  active =
      (struct ir_cache){.fragments = run_fragments(run),
                        .scope = function_scope_digest(&run->worker, options),
                        .counts = &run->result,
                        .parallel = {.run = run}};
  if (active.fragments && function_scope_allows(options))
    bridge_function_intercept(
        &(struct bridge_function_hooks){&active, on_function, on_walk});
}

void ir_cache_end(void) {
  bridge_function_intercept(NULL);
  parallel_opt_fini(&active.parallel);
}
