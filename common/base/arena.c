#include "common/base/arena.h"

#include <msgpack.h>

struct arena {
  msgpack_zone zone;
};

static void require_memory(bool granted) {
  if (!granted)
    g_error("out of memory");
}

struct arena *arena_new(void) {
  struct arena *arena = g_new(struct arena, 1);
  enum { CHUNK_BYTES = 2048 }; // Every queued job has an arena.
  require_memory(msgpack_zone_init(&arena->zone, CHUNK_BYTES));
  return arena;
}

void arena_free(struct arena *arena) {
  if (arena)
    msgpack_zone_destroy(&arena->zone);
  g_free(arena);
}

void *arena_alloc(struct arena *arena, size_t count, size_t size) {
  size_t bytes = 0;
  require_memory(g_size_checked_mul(&bytes, count, size));
  void *items = msgpack_zone_malloc(&arena->zone, bytes);
  require_memory(items != NULL);
  return memset(items, 0, bytes);
}

char *arena_text(struct arena *arena, struct span text) {
  char *copy = arena_alloc(arena, text.size + 1, 1);
  return text.size ? memcpy(copy, text.data, text.size) : copy;
}

struct span arena_copy(struct arena *arena, struct span data) {
  return span_of(arena_text(arena, data), data.size);
}

char *arena_printf(struct arena *arena, const char *format, ...) {
  va_list args;
  va_start(args, format);
  g_autofree char *text = g_strdup_vprintf(format, args);
  va_end(args);
  return arena_text(arena, span_of_text(text));
}

static void release_bytes(void *bytes) {
  g_bytes_unref(bytes);
}

struct span arena_take(struct arena *arena, GBytes *bytes) {
  require_memory(
      msgpack_zone_push_finalizer(&arena->zone, release_bytes, bytes));
  return span_of_bytes(bytes);
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size) {
  // The capacity is implied: the count, rounded up to a power of two.
  if (count & (count - 1))
    return items;
  void *larger = arena_alloc(arena, count ? 2 * count : 1, size);
  return count ? memcpy(larger, items, count * size) : larger;
}
