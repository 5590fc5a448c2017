#include "daemon/farm/trails.h"

#include "daemon/farm/parcel.h"

// It is only a name in the action cache, and is never executed.
static struct action action_of(const struct farm *farm, struct arena *arena,
                               const struct job *job) {
  struct digest_text shape = digest_hex(&job->shape);
  struct command command = {(char *[]){"ltod-trail", shape.text, NULL},
                            ACTION_PARCEL};
  return action_make(&farm->endpoint, arena, command, &(struct tree){0});
}

static bool is_stored(const struct farm *farm, const struct job *job) {
  return store_has(&farm->store, ENTRY_UNIT, &job->shape);
}

bool trail_fetch(struct farm *farm, struct trip *trip, const struct job *job) {
  if (is_stored(farm, job))
    return true;
  struct action action = action_of(farm, trip->arena, job);
  Reapi__ActionResult *result = NULL;
  struct content content;
  if (endpoint_look_up(&farm->endpoint, trip, &action, &result) < 0 ||
      !result || result_find_output(trip, result, ACTION_PARCEL, &content) < 0)
    return false;
  g_autoptr(GBytes) parcel = cas_download(farm->endpoint.cas, trip, &content);
  if (parcel)
    parcel_unpack_trail(&farm->store, job, span_of_bytes(parcel));
  return is_stored(farm, job);
}

void trail_publish(struct farm *farm, struct trip *trip, const struct job *job,
                   const struct content *parcel) {
  if (!farm->endpoint.takes_results || !is_stored(farm, job))
    return;
  struct action action = action_of(farm, trip->arena, job);
  endpoint_publish(&farm->endpoint, trip, &action, ACTION_PARCEL, parcel);
}
