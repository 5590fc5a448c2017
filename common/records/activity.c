#include "common/records/activity.h"

#include "common/base/display.h"

const char *const stage_names[STAGE_COUNT] = {
    [STAGE_READ] = "reading",
    [STAGE_THIN_LINK] = "thin link",
    [STAGE_IMPORT] = "import",
    [STAGE_OPTIMIZE] = "optimization",
    [STAGE_CODEGEN] = "code generation",
    [STAGE_STORE] = "storing",
};

SCHEMA(sample, FIELD(sample, stage), FIELD(sample, pass),
       FIELD(sample, function), FIELD(sample, us));
SCHEMA(samples, CHILD_LIST(samples, all, sample));

static const char *copy_text(struct arena *arena, const char *text,
                             size_t room) {
  return arena_text(arena, span_of(text, strnlen(text, room)));
}

struct sample lane_look(const struct lane *lane, struct arena *arena) {
  // The worker may be writing, so each field is read once.
  uint32_t stage = __atomic_load_n(&lane->stage, __ATOMIC_RELAXED);
  int64_t since_us = __atomic_load_n(&lane->since_us, __ATOMIC_RELAXED);
  int64_t now_us = g_get_monotonic_time();
  return (struct sample){
      stage_names[stage % STAGE_COUNT],
      copy_text(arena, lane->pass, sizeof lane->pass),
      copy_text(arena, lane->function, sizeof lane->function),
      since_us > 0 && since_us < now_us ? (uint64_t)(now_us - since_us) : 0};
}

struct sample activity_look(const struct activity *activity,
                            struct arena *arena) {
  const struct lane *lane = activity->lanes;
  for (size_t i = 1; i < G_N_ELEMENTS(activity->lanes); i++) {
    const struct lane *other = &activity->lanes[i];
    if (*other->function &&
        (!*lane->function || other->since_us < lane->since_us))
      lane = other;
  }
  return lane_look(lane, arena);
}

const char *sample_describe(struct arena *arena, const struct sample *place) {
  const char *text = place->stage;
  if (*place->pass)
    text = arena_printf(arena, "%s, pass %s", text, place->pass);
  if (*place->function)
    text = arena_printf(arena, "%s, function `%s`", text,
                        display_symbol(arena, place->function));
  g_autofree char *printable = display_printable(text);
  return arena_text(arena, span_of_text(printable));
}
