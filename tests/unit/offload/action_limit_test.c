#include "daemon/offload/action_limit.h"

#include "tests/unit/unit.h"

enum { CORES = 8, TICKS = 20 };

static struct action_limit limit_for(const char *config, bool all_remote) {
  g_autoptr(arena_t) arena = arena_new();
  struct settings settings;
  struct error err;
  settings_init(&settings, arena);
  assert_int_equal(
      settings_parse(&settings, "config", span_of_text(config), &err), 0);
  return action_limit_new(&settings, CORES, all_remote);
}

// The size after a while in which the limit is kept full.
static uint64_t settle(struct action_limit *limit, bool actions_run_here) {
  for (int i = 0; i < TICKS; i++)
    action_limit_adapt(limit, limit->size, actions_run_here ? limit->size : 0);
  return limit->size;
}

TEST(a_distant_farm_or_a_set_number_ignores_the_load) {
  struct action_limit limit = limit_for("remote = grpc://farm:80", false);
  assert_int_equal(settle(&limit, true), 256);
  limit = limit_for("remote = grpc://localhost:80\nremote_jobs = 40", false);
  assert_int_equal(settle(&limit, true), 40);
}

TEST(a_tunnel_gets_hundreds_and_a_farm_on_our_cores_few) {
  struct action_limit limit = limit_for("remote = grpc://127.0.0.1:80", false);
  assert_int_equal(settle(&limit, false), 256);
  assert_int_equal(settle(&limit, true), 1);
  limit = limit_for("remote = grpc://[::1]:80", true);
  assert_int_equal(settle(&limit, true), 2 * CORES);
}

TEST(a_limit_that_is_not_full_does_not_grow) {
  struct action_limit limit = limit_for("remote = grpc://127.0.0.1:80", false);
  action_limit_adapt(&limit, 0, 0);
  assert_int_equal(limit.size, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_distant_farm_or_a_set_number_ignores_the_load),
      cmocka_unit_test(a_tunnel_gets_hundreds_and_a_farm_on_our_cores_few),
      cmocka_unit_test(a_limit_that_is_not_full_does_not_grow),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
