#include "daemon/link/stages.h"

#include "daemon/link/link.h"
#include "daemon/link/reply.h"
#include "daemon/link/verify.h"

struct link_stage {
  const char *name;
  void (*start)(struct link *link);
  bool (*is_needed)(const struct link *link); // NULL if it always is.
};

static const struct link_stage of_link[] = {
    // The link cache has the plan if no input and no option has changed.
    {"link cache", plan_look_up},
    {"upload", plan_fetch_inputs, plan_must_run},
    // A worker does the thin link, and gives a key for each object.
    {"plan", plan_run, plan_must_run},
    // Each comes from the store, or else from a job.
    {"objects", objects_get},
    {"verify", verify_objects, verify_is_asked_for},
    {"reply", reply_with_objects},
};

// A scan has one job, whose object is a symbol table.
static const struct link_stage of_scan[] = {
    {"plan", plan_scan},
    {"objects", objects_get},
    {"reply", reply_with_symbols},
};

static uint64_t elapsed_us(const struct link *link) {
  return (uint64_t)(g_get_monotonic_time() - link->started_us);
}

void stages_stop(struct link *link) {
  struct stages *stages = &link->stages;
  if (!stages->times.count)
    return;
  struct step_record *last = &stages->times.at[stages->times.count - 1];
  last->wall_us = elapsed_us(link) - last->start_us;
}

static void enter(struct link *link, const struct link_stage *stage) {
  if (link->finished)
    return;
  stages_stop(link);
  link->stages.current = stage;
  list_push(link->arena, link->stages.times,
            (struct step_record){stage->name, elapsed_us(link)});
  stage->start(link);
}

void stages_start(struct link *link) {
  enter(link, link->is_scan ? of_scan : of_link);
}

void stages_next(struct link *link) {
  const struct link_stage *stage = link->stages.current + 1;
  while (stage->is_needed && !stage->is_needed(link))
    stage++;
  enter(link, stage);
}

void stages_return_to_plan(struct link *link) {
  const struct link_stage *stage = link->stages.current;
  while (!g_str_equal(stage->name, "plan"))
    stage--;
  enter(link, stage);
}
