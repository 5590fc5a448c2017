#include "client/lib/jobserver.h"
#include "common/base/io.h"
#include "tests/unit/unit.h"

#include <sys/stat.h>

// In `flags`, @ stands for the folder of a FIFO that is named "a b$".
static bool finds_fifo(const char *flags) {
  g_autofree char *root = g_dir_make_tmp(NULL, NULL);
  g_autofree char *path = g_build_filename(root, "a b$", NULL);
  assert_int_equal(mkfifo(path, 0600), 0);
  g_autoptr(GString) makeflags = g_string_new(flags);
  g_string_replace(makeflags, "@", root, 0);
  struct jobserver *jobserver = jobserver_open(makeflags->str);
  bool found = jobserver != NULL;
  jobserver_close(jobserver);
  io_remove_tree(root);
  return found;
}

TEST(a_path_may_be_escaped_or_not) {
  assert_true(finds_fifo(" -j3 --jobserver-auth=fifo:@/a\\ b$$ -k"));
  assert_true(finds_fifo("-j3 --jobserver-auth=fifo:@/a b$"));
  assert_true(finds_fifo("--jobserver-auth=fifo:@/a b$ -k -- X=1"));
}

TEST(only_the_last_option_counts) {
  assert_false(
      finds_fifo("--jobserver-auth=fifo:@/a b$ --jobserver-auth=-2,-2"));
  assert_false(finds_fifo("-k -- X=\\ --jobserver-auth=fifo:@/a b$"));
  assert_false(finds_fifo("--jobserver-auth=fifo:"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_path_may_be_escaped_or_not),
      cmocka_unit_test(only_the_last_option_counts),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
