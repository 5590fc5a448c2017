#include "common/base/display.h"
#include "common/base/io.h"
#include "common/records/activity.h"
#include "common/records/record_file.h"
#include "daemon/history/reasons.h"
#include "tests/unit/unit.h"

static void add_one(struct totals *totals, void *context G_GNUC_UNUSED) {
  counters_add(&totals->counters,
               &(struct counters){.links = 1, .farm.sent_bytes = 2});
}

static void *add_many(void *cache) {
  struct error err;
  for (int i = 0; i < 100; i++)
    totals_update(cache, add_one, NULL, &err);
  return NULL;
}

TEST(concurrent_writers_lose_no_count) {
  g_autofree char *dir = g_dir_make_tmp(NULL, NULL);
  struct cache_dir cache;
  struct error err;
  assert_int_equal(cache_dir_open(&cache, dir, true, &err), 0);
  GThread *other = g_thread_new("writer", add_many, &cache);
  add_many(&cache);
  g_thread_join(other);
  assert_int_equal(totals_read(&cache).counters.links, 200);
  assert_int_equal(totals_read(&cache).counters.farm.sent_bytes, 400);
  cache_dir_fini(&cache);
  io_remove_tree(dir);
}

TEST(pruning_keeps_the_newest_files) {
  g_autofree char *dir = g_dir_make_tmp(NULL, NULL);
  g_autoptr(arena_t) arena = arena_new();
  struct error err;
  for (int i = 1; i <= 12; i++)
    io_write_file(arena_printf(arena, "%s/%d", dir, i), span_of_text("x"),
                  &err);
  uint64_t each = record_file_disk_bytes(arena_printf(arena, "%s/1", dir));
  assert_int_equal(record_file_prune(dir, 8, UINT64_MAX), 8 * each);
  assert_int_equal(record_file_prune(dir, 8, 3 * each), 3 * each);
  assert_int_equal(record_file_disk_bytes(arena_printf(arena, "%s/9", dir)), 0);
  assert_int_equal(record_file_disk_bytes(arena_printf(arena, "%s/10", dir)),
                   each);
  io_remove_tree(dir);
}

TEST(another_worker_is_a_reason) {
  g_autoptr(arena_t) arena = arena_new();
  struct module_state earlier = {"a.c", 1, 1};
  uint64_t input = 0;
  struct baseline before = {
      .link = 1, .inputs = {&input, 1}, .modules = {&earlier, 1}};
  struct baseline now = {.worker = {{1}}};
  struct job job = {JOB_BACKEND, .modules = {&(struct job_module){"a.c"}, 1}};
  struct job_record record = {0};
  struct comparison comparison;
  comparison_init(&comparison, arena, &(struct link_request){0}, &before, &now);
  comparison_explain(&comparison, &job, &(struct job_result){0},
                     &(struct module_state){"a.c", 2, 2}, &record);
  comparison_fini(&comparison);
  assert_int_equal(record.reasons.count, 1);
  assert_string_equal(record.reasons.at[0].kind, "compiler");
}

TEST(the_copy_that_is_stuck_is_the_one_shown) {
  g_autoptr(arena_t) arena = arena_new();
  g_autofree struct activity *activity = g_new0(struct activity, 1);
  activity->lanes[0] = (struct lane){STAGE_CODEGEN, 1, "", ""};
  activity->lanes[1] = (struct lane){STAGE_CODEGEN, 9, "quick", "small"};
  activity->lanes[2] = (struct lane){STAGE_CODEGEN, 5, "slow", "huge"};
  assert_string_equal(activity_look(activity, arena).function, "huge");
}

TEST(garbage_from_a_worker_is_harmless) {
  g_autoptr(arena_t) arena = arena_new();
  g_autofree struct activity *activity = g_new(struct activity, 1);
  memset(activity, 0x9b, sizeof *activity);
  struct sample cache = activity_look(activity, arena);
  assert_int_equal(strlen(cache.pass), sizeof activity->lanes->pass);
  assert_null(strchr(sample_describe(arena, &cache), 0x9b));
}

TEST(symbols_read_as_in_the_source) {
  g_autoptr(arena_t) arena = arena_new();
  assert_string_equal(display_symbol(arena, "_ZL3addii.llvm.123"),
                      "add(int, int)");
  assert_string_equal(display_symbol(arena, "i"), "i");
  assert_string_equal(display_symbol(arena, "_Zonk"), "_Zonk");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(concurrent_writers_lose_no_count),
      cmocka_unit_test(pruning_keeps_the_newest_files),
      cmocka_unit_test(another_worker_is_a_reason),
      cmocka_unit_test(the_copy_that_is_stuck_is_the_one_shown),
      cmocka_unit_test(garbage_from_a_worker_is_harmless),
      cmocka_unit_test(symbols_read_as_in_the_source),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
