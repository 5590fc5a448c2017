// Fails a link whose job has crashed or run out of time, and leaves a bundle.
#include "daemon/history/bundle.h"
#include "daemon/link/link.h"

struct wreck {
  struct link *link;
  struct arena *arena;
  struct bundle bundle;
  const char *message;
};

static void write_bundle(void *context) {
  struct wreck *wreck = context;
  struct error err;
  const char *error = wreck->bundle.error;
  const char *path = bundle_write(&wreck->link->services->store, wreck->bundle,
                                  wreck->arena, &err);
  g_autofree char *quoted = path ? g_shell_quote(path) : NULL;
  wreck->message =
      path ? arena_printf(wreck->arena,
                          "%s\nTo run the job again: ltod replay %s", error,
                          quoted)
           : arena_printf(wreck->arena, "%s\nThere is no bundle to replay: %s",
                          error, err.text);
}

static void on_written(void *context) {
  g_autofree struct wreck *wreck = context;
  if (wreck->link->client)
    channel_send(wreck->link->client, MESSAGE_DONE, &done_schema,
                 &(struct done){OUTCOME_FAILED, wreck->message});
  arena_free(wreck->arena);
}

void link_fail_with_bundle(struct link *link, const struct job *job,
                           const char *reason) {
  struct services *services = link->services;
  // A private daemon's cache goes when the link does.
  if (link->finished || services->is_private) {
    link_fail(link, OUTCOME_FAILED, "%s", reason);
    return;
  }
  struct wreck *wreck = g_new(struct wreck, 1);
  *wreck = (struct wreck){link, arena_new()};
  struct bundle bundle = {reason, JOB_VERSION, services->program.identity,
                          *job};
  record_copy(&bundle_schema, &bundle, wreck->arena, &wreck->bundle);
  link_end(link, &(struct done){OUTCOME_FAILED, reason});
  link_background(link, write_bundle, on_written, wreck);
}
