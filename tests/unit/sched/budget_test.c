#include "common/base/io.h"
#include "daemon/sched/budget.h"
#include "tests/unit/unit.h"

static void put(const char *root, const char *name, const char *text) {
  g_autofree char *path = g_build_filename(root, name, NULL);
  struct error err;
  assert_int_equal(io_write_file(path, span_of_text(text), &err), 0);
}

static struct budget limited(const char *root, const char *membership) {
  struct budget budget = {64, 1000000};
  budget_apply_groups(&budget, membership, root);
  return budget;
}

TEST(the_tightest_of_a_group_and_its_parents_holds) {
  g_autofree char *root = g_dir_make_tmp(NULL, NULL);
  put(root, "ci/memory.max", "5000\n");
  put(root, "ci/cpu.max", "max 100000\n");
  put(root, "ci/job/memory.max", "max\n");
  put(root, "ci/job/cpu.max", "250000 100000\n");
  struct budget budget = limited(root, "0::/ci/job\n");
  assert_int_equal(budget.cores, 3);
  assert_int_equal(budget.memory_bytes, 5000);
  assert_int_equal(limited(root, "0::/other\n").cores, 64);
  io_remove_tree(root);
}

TEST(version_1_groups_are_read) {
  g_autofree char *root = g_dir_make_tmp(NULL, NULL);
  put(root, "cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  put(root, "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  put(root, "memory/box/memory.limit_in_bytes", "7000\n");
  struct budget budget = limited(root, "4:memory:/box\n2:cpu,cpuacct:/box\n");
  assert_int_equal(budget.cores, 1);
  assert_int_equal(budget.memory_bytes, 7000);
  io_remove_tree(root);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_tightest_of_a_group_and_its_parents_holds),
      cmocka_unit_test(version_1_groups_are_read),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
