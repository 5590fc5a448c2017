// The order of a link's stages. The stages themselves are the stand-ins below,
// which the linker takes before those of the library.
#include "daemon/link/link.h"
#include "daemon/link/reply.h"
#include "daemon/link/verify.h"
#include "tests/unit/unit.h"

static bool is_verified;
static unsigned lost_objects;

void plan_look_up(struct link *link) {
  stages_next(link);
}

void plan_fetch_inputs(struct link *link) {
  stages_next(link);
}

void plan_run(struct link *link) {
  stages_next(link);
}

void plan_scan(struct link *link) {
  stages_next(link);
}

bool plan_must_run(const struct link *link) {
  return !link->plan.is_known;
}

void objects_get(struct link *link) {
  if (!lost_objects)
    return stages_next(link);
  lost_objects--;
  stages_return_to_plan(link);
}

bool verify_is_asked_for(const struct link *link G_GNUC_UNUSED) {
  return is_verified;
}

// It fails the link.
void verify_objects(struct link *link) {
  link->finished = true;
  stages_next(link);
}

void reply_with_objects(struct link *link) {
  assert_false(link->is_scan);
}

void reply_with_symbols(struct link *link) {
  assert_true(link->is_scan);
}

static void assert_stages(struct link link, const char *expected) {
  g_autoptr(arena_t) arena = arena_new();
  g_autoptr(GString) names = g_string_new(NULL);
  link.arena = arena;
  stages_start(&link);
  FOR_EACH (stage, link.stages.times)
    g_string_append_printf(names, "[%s]", stage->name);
  assert_string_equal(names->str, expected);
}

TEST(a_new_link_is_planned) {
  assert_stages((struct link){0}, "[link cache][upload][plan][objects][reply]");
}

TEST(a_known_link_is_not) {
  assert_stages((struct link){.plan.is_known = true},
                "[link cache][objects][reply]");
}

TEST(a_lost_object_has_a_known_link_planned) {
  lost_objects = 1;
  assert_stages((struct link){.plan.is_known = true},
                "[link cache][objects][plan][objects][reply]");
}

TEST(a_scan_has_stages_of_its_own) {
  lost_objects = 1;
  assert_stages((struct link){.is_scan = true},
                "[plan][objects][plan][objects][reply]");
}

TEST(a_link_that_has_ended_goes_no_further) {
  is_verified = true;
  assert_stages((struct link){.plan.is_known = true},
                "[link cache][objects][verify]");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_new_link_is_planned),
      cmocka_unit_test(a_known_link_is_not),
      cmocka_unit_test(a_lost_object_has_a_known_link_planned),
      cmocka_unit_test(a_scan_has_stages_of_its_own),
      cmocka_unit_test(a_link_that_has_ended_goes_no_further),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
