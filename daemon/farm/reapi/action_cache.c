#include "daemon/farm/reapi/action_cache.h"

int action_cache_get(const struct endpoint *endpoint, struct rpc_context *rpc,
                     const struct action *action,
                     Reapi__ActionResult **result) {
  Reapi__GetActionResultRequest request =
      REAPI__GET_ACTION_RESULT_REQUEST__INIT;
  request.instance_name = endpoint->instance;
  request.digest_function = REAPI__DIGEST_FUNCTION__SHA256;
  request.action_digest = content_digest(&action->id, rpc->arena);
  *result = rpc_call(rpc, REAPI_SERVICE "ActionCache/GetActionResult", &request,
                     &reapi__action_result__descriptor);
  if (!*result)
    return rpc->failure.status == GRPC_STATUS_NOT_FOUND ? 0 : -1;
  if ((*result)->exit_code)
    *result = NULL;
  return 0;
}

static int update(const struct endpoint *endpoint, struct rpc_context *rpc,
                  const struct action *action, const char *name,
                  const struct content *output) {
  // Of the action's contents the API asks only for the last two, its command
  // and itself. So a server that only caches never gets bitcode or the worker.
  const struct content *end =
      action->contents.items.at + action->contents.items.count;
  struct content needed[] = {*output, end[-2], end[-1]};
  struct contents contents = {{needed, G_N_ELEMENTS(needed)}};
  cas_forget(endpoint->cas, &contents);
  if (cas_upload(endpoint->cas, rpc, &contents) < 0)
    return -1;
  Reapi__ActionResult result = REAPI__ACTION_RESULT__INIT;
  result.output_files = (Reapi__Node *[]){node_new(rpc->arena, name, needed)};
  result.n_output_files = 1;
  Reapi__UpdateActionResultRequest request =
      REAPI__UPDATE_ACTION_RESULT_REQUEST__INIT;
  request.instance_name = endpoint->instance;
  request.digest_function = REAPI__DIGEST_FUNCTION__SHA256;
  request.action_digest = content_digest(&action->id, rpc->arena);
  request.action_result = &result;
  return rpc_call(rpc, REAPI_SERVICE "ActionCache/UpdateActionResult", &request,
                  &reapi__action_result__descriptor)
             ? 0
             : -1;
}

int action_cache_put(struct endpoint *endpoint, struct rpc_context *rpc,
                     const struct action *action, const char *name,
                     const struct content *output) {
  int rc = update(endpoint, rpc, action, name, output);
  if (rc < 0 && rpc_was_refused(rpc))
    endpoint->takes_results = false;
  return rc;
}

int action_cache_confirm(struct endpoint *endpoint, struct rpc_context *rpc,
                         const struct action *action) {
  Reapi__ActionResult *result = NULL;
  if (action_cache_get(endpoint, rpc, action, &result) < 0)
    return -1;
  if (result) {
    endpoint->has_kept_result = true;
    return 0;
  }
  // A farm that has kept others may only have evicted this one.
  if (!endpoint->has_kept_result)
    endpoint->takes_results = false;
  return rpc_fail(rpc, GRPC_STATUS_PERMISSION_DENIED, "it dropped a result");
}
