#include "common/base/io.h"
#include "common/store/manager.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static struct store store;
static char *root;

static int open_store(void **state) {
  (void)state;
  struct error err;
  root = g_dir_make_tmp(NULL, NULL);
  return store_open(&store, root, &err);
}

static int remove_store(void **state) {
  (void)state;
  store_fini(&store);
  io_remove_tree(root);
  g_free(root);
  return 0;
}

static struct digest put(enum entry_kind kind, const char *text) {
  struct digest key = digest_of(span_of_text(text));
  struct error err;
  assert_int_equal(store_put(&store, kind, &key, span_of_text(text),
                             span_of_text("meta"), &err),
                   0);
  return key;
}

static char *path_of(enum entry_kind kind, const struct digest *key) {
  return g_build_filename(store.dir.path, store_name(kind, key).text, NULL);
}

static bool hits(enum entry_kind kind, const struct digest *key) {
  auto_entry entry = {0};
  return store_get(&store, kind, key, &entry);
}

TEST(an_entry_comes_back) {
  for (enum entry_kind kind = 0; kind < ENTRY_KIND_COUNT; kind++) {
    struct digest key = put(kind, "payload");
    auto_entry entry = {0};
    assert_true(store_get(&store, kind, &key, &entry));
    assert_true(
        span_equal(span_of_bytes(entry.payload), span_of_text("payload")));
    assert_true(span_equal(span_of_bytes(entry.meta), span_of_text("meta")));
  }
}

// These bytes are version 1 of the format, which every release must read.
TEST(the_format_of_an_entry_stays) {
  struct digest key = put(ENTRY_OBJECT, "payload");
  g_autofree char *path = path_of(ENTRY_OBJECT, &key);
  struct error err;
  g_autoptr(GBytes) file = io_read_file(path, &err);
  struct digest digest = digest_of(span_of_bytes(file));
  assert_string_equal(
      digest_hex(&digest).text,
      "55f0cf5abb3215dad851bdb450f34116c538e1eb6aea20269282aa1fcf870307");
}

TEST(every_flip_and_cut_is_a_miss_that_removes_the_file) {
  struct digest key = put(ENTRY_BLOB, "payload");
  g_autofree char *path = path_of(ENTRY_BLOB, &key);
  struct error err;
  g_autoptr(GBytes) file = io_read_file(path, &err);
  struct span sound = span_of_bytes(file);
  for (size_t i = 0; i < 2 * sound.size; i++) {
    g_autofree uint8_t *bytes = g_memdup2(sound.data, sound.size);
    if (i < sound.size)
      bytes[i] ^= 0x10;
    io_write_file(path,
                  span_of(bytes, i < sound.size ? sound.size : i - sound.size),
                  &err);
    assert_false(hits(ENTRY_BLOB, &key));
    assert_false(store_has(&store, ENTRY_BLOB, &key));
  }
}

TEST(an_entry_under_another_name_is_a_miss) {
  struct digest one = put(ENTRY_MODULE, "one");
  struct digest two = put(ENTRY_MODULE, "two");
  put(ENTRY_LINK, "two");
  int dir = store.dir.fd;
  renameat(dir, store_name(ENTRY_MODULE, &two).text, dir,
           store_name(ENTRY_MODULE, &one).text);
  renameat(dir, store_name(ENTRY_LINK, &two).text, dir,
           store_name(ENTRY_MODULE, &two).text);
  assert_false(hits(ENTRY_MODULE, &one));
  assert_false(hits(ENTRY_MODULE, &two));
}

static struct digest put_aged(const char *text, time_t age_s) {
  struct digest key = put(ENTRY_OBJECT, text);
  struct timespec then = {time(NULL) - age_s};
  utimensat(store.dir.fd, store_name(ENTRY_OBJECT, &key).text,
            (struct timespec[]){then, then}, 0);
  return key;
}

TEST(eviction_takes_the_oldest_but_nothing_pinned) {
  struct digest pinned = put_aged("pinned", 400);
  struct digest oldest = put_aged("oldest", 300);
  struct digest old = put_aged("old", 200);
  struct digest young = put_aged("young", 100);
  struct store_manager *measure = store_manager_new(&store, UINT64_MAX);
  uint64_t total = store_manager_sweep(measure, SWEEP_PRUNE).bytes;
  store_manager_free(measure);

  struct store_manager *manager = store_manager_new(&store, total * 3 / 4);
  store_manager_pin(manager, &pinned);
  store_manager_settle(manager);
  assert_false(store_has(&store, ENTRY_OBJECT, &oldest));
  assert_false(store_has(&store, ENTRY_OBJECT, &old));
  assert_true(store_has(&store, ENTRY_OBJECT, &young));
  assert_int_equal(store_manager_sweep(manager, SWEEP_CLEAR).entries, 1);
  assert_true(hits(ENTRY_OBJECT, &pinned));
  store_manager_unpin(manager, &pinned);
  assert_int_equal(store_manager_sweep(manager, SWEEP_CLEAR).entries, 0);
  store_manager_free(manager);
}

TEST(verification_removes_only_what_is_damaged) {
  struct digest sound = put(ENTRY_OBJECT, "sound");
  struct digest damaged = put(ENTRY_OBJECT, "damaged");
  g_autofree char *path = path_of(ENTRY_OBJECT, &damaged);
  assert_int_equal(truncate(path, 20), 0);
  struct store_manager *manager = store_manager_new(&store, UINT64_MAX);
  assert_int_equal(store_manager_sweep(manager, SWEEP_VERIFY).removed_entries,
                   1);
  assert_true(hits(ENTRY_OBJECT, &sound));
  store_manager_free(manager);
}

TEST(verification_is_no_use_of_an_entry) {
  struct digest old = put_aged("old", 100000);
  struct store_manager *manager = store_manager_new(&store, UINT64_MAX);
  assert_int_equal(store_manager_sweep(manager, SWEEP_VERIFY).entries, 1);
  store_manager_free(manager);
  g_autofree char *path = path_of(ENTRY_OBJECT, &old);
  struct stat file;
  assert_int_equal(stat(path, &file), 0);
  assert_true(file.st_mtime <= time(NULL) - 100000);
  assert_true(hits(ENTRY_OBJECT, &old));
  assert_int_equal(stat(path, &file), 0);
  assert_true(file.st_mtime > time(NULL) - 100000);
}

// Each manager stands for a daemon that is killed when its link ends.
TEST(writes_count_although_their_daemon_never_saw_them) {
  enum { LIMIT_BYTES = 100000 };
  for (int i = 0; i < 100; i++) {
    struct store_manager *manager = store_manager_new(&store, LIMIT_BYTES);
    store_manager_settle(manager);
    assert_true(store_manager_measure(manager).bytes <= LIMIT_BYTES);
    g_autofree char *text = g_strdup_printf("%d", i);
    put(ENTRY_OBJECT, text);
    store_manager_free(manager);
  }
}

TEST(a_staged_file_goes_with_its_writer) {
  put(ENTRY_OBJECT, "makes the folder");
  const char *name = STORE_STAGING "/half";
  int fd = openat(store.dir.fd, name, O_WRONLY | O_CREAT, 0600);
  assert_int_equal(flock(fd, LOCK_EX), 0);
  assert_int_equal(io_write_all(fd, span_of_text("half")), 0);
  struct store_manager *manager = store_manager_new(&store, UINT64_MAX);
  store_manager_sweep(manager, SWEEP_PRUNE);
  assert_int_equal(faccessat(store.dir.fd, name, F_OK, 0), 0);
  close(fd);
  store_manager_sweep(manager, SWEEP_PRUNE);
  assert_int_equal(faccessat(store.dir.fd, name, F_OK, 0), -1);
  store_manager_free(manager);
}

int main(void) {
#define WITH_STORE(test)                                                       \
  cmocka_unit_test_setup_teardown(test, open_store, remove_store)
  const struct CMUnitTest tests[] = {
      WITH_STORE(an_entry_comes_back),
      WITH_STORE(the_format_of_an_entry_stays),
      WITH_STORE(every_flip_and_cut_is_a_miss_that_removes_the_file),
      WITH_STORE(an_entry_under_another_name_is_a_miss),
      WITH_STORE(eviction_takes_the_oldest_but_nothing_pinned),
      WITH_STORE(verification_removes_only_what_is_damaged),
      WITH_STORE(verification_is_no_use_of_an_entry),
      WITH_STORE(writes_count_although_their_daemon_never_saw_them),
      WITH_STORE(a_staged_file_goes_with_its_writer),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
