#include "daemon/farm/helper/manifests.h"

#include "daemon/action/action_output.h"
#include "daemon/farm/reapi/action_cache.h"

// It is only a name in the action cache, and is never executed.
static struct action action_of(const struct farm *farm, struct arena *arena,
                               const struct job *job) {
  struct digest_text shape = digest_hex(&job->shape);
  struct command command = {(char *[]){"ltod-manifest", shape.text, NULL},
                            ACTION_OUTPUT};
  return action_make(&farm->endpoint, arena, command, &(struct tree){0});
}

static bool is_stored(const struct farm *farm, const struct job *job) {
  return store_has(&farm->store, ENTRY_IMPORTS, &job->shape);
}

bool manifest_fetch(struct farm *farm, struct rpc_context *rpc,
                    const struct job *job) {
  if (is_stored(farm, job))
    return true;
  struct action action = action_of(farm, rpc->arena, job);
  Reapi__ActionResult *result = NULL;
  struct content content;
  if (action_cache_get(&farm->endpoint, rpc, &action, &result) < 0 || !result ||
      result_find_output(rpc, result, ACTION_OUTPUT, &content) < 0)
    return false;
  g_autoptr(GBytes) output = cas_download(farm->endpoint.cas, rpc, &content);
  if (output)
    action_output_unpack_manifest(&farm->store, job, span_of_bytes(output));
  return is_stored(farm, job);
}

void manifest_publish(struct farm *farm, struct rpc_context *rpc,
                      const struct job *job, const struct content *output) {
  if (!farm->endpoint.takes_results || !is_stored(farm, job))
    return;
  struct action action = action_of(farm, rpc->arena, job);
  action_cache_put(&farm->endpoint, rpc, &action, ACTION_OUTPUT, output);
}
