#include "daemon/link/crash_bundle.h"

#include "daemon/history/bundle.h"
#include "daemon/link/link.h"
#include "daemon/link/reply.h"

struct crash {
  struct link *link;
  struct arena *arena;
  struct bundle bundle;
  const char *message;
};

static void write_bundle(void *context) {
  struct crash *crash = context;
  struct error err;
  const char *error = crash->bundle.error;
  const char *path = bundle_write(&crash->link->services->store, crash->bundle,
                                  crash->arena, &err);
  g_autofree char *quoted = path ? g_shell_quote(path) : NULL;
  crash->message =
      path ? arena_printf(crash->arena,
                          "%s\nTo run the job again: ltod replay %s", error,
                          quoted)
           : arena_printf(crash->arena, "%s\nThere is no bundle to replay: %s",
                          error, err.text);
}

static void on_written(void *context) {
  g_autofree struct crash *crash = context;
  if (crash->link->client)
    channel_send(crash->link->client, MESSAGE_DONE, &done_schema,
                 &(struct done){OUTCOME_FAILED, crash->message});
  arena_free(crash->arena);
}

void link_fail_with_bundle(struct link *link, const struct job *job,
                           const char *reason) {
  struct services *services = link->services;
  // A private daemon's cache goes when the link does.
  if (link->finished || services->is_private) {
    link_fail(link, OUTCOME_FAILED, "%s", reason);
    return;
  }
  struct crash *crash = g_new(struct crash, 1);
  *crash = (struct crash){link, arena_new()};
  struct bundle bundle = {reason, JOB_VERSION, services->program.identity,
                          *job};
  record_copy(&bundle_schema, &bundle, crash->arena, &crash->bundle);
  link_end(link, &(struct done){OUTCOME_FAILED, reason});
  link_background(link, write_bundle, on_written, crash);
}
