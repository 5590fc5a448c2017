// The fragment store under growth, concurrent writers and damage.
#include "common/base/io.h"
#include "common/store/fragments.h"
#include "common/store/usage.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIRST_SEGMENT STORE_FRAGMENTS "/v1-0"

static struct store store;
static char *dir;

static int open_store(void **state G_GNUC_UNUSED) {
  struct error err;
  dir = g_dir_make_tmp("fragments-XXXXXX", NULL);
  return store_open(&store, dir, &err);
}

static int remove_store(void **state G_GNUC_UNUSED) {
  store_fini(&store);
  io_remove_tree(dir);
  g_free(dir);
  return 0;
}

static struct digest key_for(unsigned number) {
  return digest_of(span_of(&number, sizeof number));
}

// Some values are empty, and some are long enough to be compressed.
static GBytes *value_for(unsigned number) {
  GString *text = g_string_new("");
  for (unsigned i = 0; i < number % 67; i++)
    g_string_append_printf(text, "%u ", number + (i / 4));
  return g_string_free_to_bytes(text);
}

static void put_range(unsigned first, unsigned end) {
  g_autoptr(fragments_t) fragments = fragments_new(&store);
  for (unsigned i = first; i < end; i++) {
    struct digest key = key_for(i);
    g_autoptr(GBytes) value = value_for(i);
    fragments_put(fragments, &key, span_of_bytes(value));
  }
}

// Also checks that every hit has the right value.
static unsigned count_hits(unsigned first, unsigned end) {
  g_autoptr(fragments_t) fragments = fragments_new(&store);
  unsigned hits = 0;
  for (unsigned i = first; i < end; i++) {
    struct digest key = key_for(i);
    g_autoptr(GBytes) expected = value_for(i);
    g_autoptr(GBytes) value = fragments_get(fragments, &key);
    assert_true(!value || g_bytes_equal(value, expected));
    hits += value != NULL;
  }
  return hits;
}

TEST(keeps_values_across_segments) {
  assert_int_equal(count_hits(0, 10), 0);
  put_range(0, 12000);
  assert_int_equal(count_hits(0, 13000), 12000);
  assert_int_equal(faccessat(store.dir.fd, STORE_FRAGMENTS "/v1-1", F_OK, 0),
                   0);
  assert_true(usage_added(&store) > 12000);
}

TEST(null_handle_misses) {
  struct digest key = key_for(1);
  fragments_put(NULL, &key, span_of_text("value"));
  assert_null(fragments_get(NULL, &key));
}

TEST(racing_writers_lose_little) {
  enum { WRITERS = 4, EACH = 2500 };
  for (unsigned i = 0; i < WRITERS; i++)
    if (fork() == 0) {
      put_range(i * EACH, (i + 1) * EACH);
      _exit(0);
    }
  while (wait(NULL) > 0)
    ;
  assert_in_range(count_hits(0, WRITERS * EACH), WRITERS * EACH * 99 / 100,
                  WRITERS * EACH);
}

static void assert_heals(void) {
  assert_in_range(count_hits(0, 300), 0, 299);
  put_range(0, 300);
  assert_int_equal(count_hits(0, 300), 300);
}

TEST(damage_is_a_miss_that_heals) {
  put_range(0, 300);
  auto_fd fd = openat(store.dir.fd, FIRST_SEGMENT, O_RDWR);
  off_t size = lseek(fd, 0, SEEK_END);
  for (off_t offset = 3; offset < size; offset += 101)
    assert_int_equal(pwrite(fd, "\xff", 1, offset), 1);
  assert_heals();
  assert_int_equal(ftruncate(fd, size), 0);
  assert_heals();
  assert_int_equal(ftruncate(fd, 1000), 0);
  assert_heals();
  assert_int_equal(unlinkat(store.dir.fd, FIRST_SEGMENT, 0), 0);
  assert_heals();
}

TEST(failed_writes_are_dropped) {
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){70000, usual.rlim_max});
  put_range(0, 300);
  setrlimit(RLIMIT_FSIZE, &usual);
  assert_heals();
}

#define WITH_STORE(name)                                                       \
  cmocka_unit_test_setup_teardown(name, open_store, remove_store)

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_STORE(keeps_values_across_segments),
      cmocka_unit_test(null_handle_misses),
      WITH_STORE(racing_writers_lose_little),
      WITH_STORE(damage_is_a_miss_that_heals),
      WITH_STORE(failed_writes_are_dropped),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
