#include "daemon/farm/reapi/action.h"

struct action action_make(const struct endpoint *endpoint, struct arena *arena,
                          struct command command, struct tree *inputs) {
  Reapi__Platform *platform = endpoint->platform.n_properties
                                  ? (Reapi__Platform *)&endpoint->platform
                                  : NULL;
  Reapi__Command message = REAPI__COMMAND__INIT;
  message.arguments = command.arguments;
  message.n_arguments = g_strv_length(command.arguments);
  message.platform = platform;
  if (endpoint->minor_version >= 1) {
    message.output_paths = &command.output;
    message.n_output_paths = 1;
  } else {
    message.output_files = &command.output;
    message.n_output_files = 1;
  }
  struct content root = tree_finish(inputs, arena);
  struct content encoded = tree_add_message(inputs, arena, &message);
  // It is part of the digest, so it cannot depend on what a machine expects.
  uint64_t timeout_ms = endpoint->connection->action_timeout_ms;
  Reapi__Duration timeout = REAPI__DURATION__INIT;
  timeout.seconds = (int64_t)((timeout_ms + 999) / 1000);
  Reapi__Action action = REAPI__ACTION__INIT;
  action.timeout = timeout_ms ? &timeout : NULL;
  action.command_digest = content_digest(&encoded, arena);
  action.input_root_digest = content_digest(&root, arena);
  action.platform = endpoint->minor_version >= 2 ? platform : NULL;
  struct content id = tree_add_message(inputs, arena, &action);
  return (struct action){id, inputs->contents};
}

int result_find_output(struct rpc_context *rpc,
                       const Reapi__ActionResult *result, const char *name,
                       struct content *out) {
  for (size_t i = 0; i < result->n_output_files; i++)
    if (strcmp(result->output_files[i]->name, name) == 0)
      return content_parse(rpc, result->output_files[i]->digest, out);
  return rpc_fail(rpc, GRPC_STATUS_DATA_LOSS, "an action wrote no %s", name);
}
