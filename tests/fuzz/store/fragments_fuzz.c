// Writes the input over part of a segment. Every get must then miss or give the
// value that was put.
#include "common/base/io.h"
#include "common/store/fragments.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define SEGMENT STORE_FRAGMENTS "/v1-0"

enum { VALUES = 8, VALUE_STEP_BYTES = 100 };

static struct store store;
static char *dir;

static void remove_store(void) {
  unlinkat(store.dir.fd, STORE_FRAGMENTS, AT_REMOVEDIR);
  rmdir(store.dir.path);
  rmdir(dir);
}

static void open_store(void) {
  struct error err;
  dir = g_dir_make_tmp("fragments-XXXXXX", NULL);
  if (store_open(&store, dir, &err) < 0 || atexit(remove_store) != 0)
    abort();
}

static struct span value_for(size_t number) {
  static const uint8_t zeros[VALUES * VALUE_STEP_BYTES];
  return span_of(zeros, number * VALUE_STEP_BYTES);
}

// The input starts with a distance from the segment's end.
static void damage(struct span input) {
  uint32_t distance = 0;
  memcpy(&distance, input.data, sizeof distance);
  auto_fd fd = openat(store.dir.fd, SEGMENT, O_WRONLY | O_CLOEXEC);
  off_t end = lseek(fd, 0, SEEK_END);
  if (end <= 0 || lseek(fd, end - (distance % end), SEEK_SET) < 0)
    abort();
  io_write_all(
      fd, span_of(input.data + sizeof distance, input.size - sizeof distance));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < sizeof(uint32_t))
    return 0;
  if (!dir)
    open_store();
  g_autoptr(fragments_t) fragments = fragments_new(&store);
  struct digest keys[VALUES];
  for (size_t i = 0; i < VALUES; i++) {
    keys[i] = digest_of(value_for(i));
    fragments_put(fragments, &keys[i], value_for(i));
  }
  damage(span_of(data, size));
  for (size_t i = 0; i < VALUES; i++) {
    g_autoptr(GBytes) value = fragments_get(fragments, &keys[i]);
    if (value && !span_equal(span_of_bytes(value), value_for(i)))
      abort();
  }
  unlinkat(store.dir.fd, SEGMENT, 0);
  return 0;
}
