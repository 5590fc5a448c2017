// A checksum's placeholder comes from the name of its file, so it stays the
// same when other files come and go.
#include "daemon/worker/module_cache/placeholders.h"

#include <nettle/base16.h>

static struct span decode_md5(struct span hex, struct arena *arena) {
  uint8_t bytes[CHECKSUM_BYTES + 1];
  size_t size = 0;
  struct base16_decode_ctx decoder;
  base16_decode_init(&decoder);
  bool is_valid = hex.size == 2 * CHECKSUM_BYTES &&
                  base16_decode_update(&decoder, &size, bytes, hex.size,
                                       (const char *)hex.data) &&
                  size == CHECKSUM_BYTES;
  return arena_copy(arena, span_of(bytes, is_valid ? size : 0));
}

struct chooser {
  struct arena *arena;
  GHashTable *by_checksum;
  GHashTable *taken;
};

// Equal checksums get equal placeholders, because LLVM compares them to tell a
// unit's own file.
static struct span choose(struct chooser *chooser,
                          const struct real_file *file) {
  g_autoptr(GBytes) checksum =
      g_bytes_new_static(file->checksum.data, file->checksum.size);
  uint8_t *bytes = g_hash_table_lookup(chooser->by_checksum, checksum);
  if (bytes)
    return span_of(bytes, CHECKSUM_BYTES);
  uint64_t number = g_str_hash(file->name);
  while (!g_hash_table_add(chooser->taken, GSIZE_TO_POINTER(number)))
    number += UINT64_C(1) << 32;
  bytes = arena_alloc(chooser->arena, CHECKSUM_BYTES, 1);
  // NOLINTNEXTLINE(bugprone-not-null-terminated-result)
  memcpy(bytes, PLACEHOLDER_CHECKSUM_MARKER, CHECKSUM_BYTES - sizeof number);
  memcpy(bytes + CHECKSUM_BYTES - sizeof number, &number, sizeof number);
  g_hash_table_insert(chooser->by_checksum, g_steal_pointer(&checksum), bytes);
  return span_of(bytes, CHECKSUM_BYTES);
}

void hide_checksums(const struct bridge_contents *contents, struct arena *arena,
                    struct real_values *values) {
  g_autoptr(GHashTable) by_checksum = g_hash_table_new_full(
      g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
  struct chooser chooser = {arena, by_checksum, taken};
  FOR_EACH (file, contents->files) {
    struct real_file real = {.directory = arena_text(arena, file->directory),
                             .name = arena_text(arena, file->name),
                             .checksum = decode_md5(file->md5, arena)};
    if (real.checksum.size) {
      char hex[(2 * CHECKSUM_BYTES) + 1] = "";
      real.placeholder = choose(&chooser, &real);
      base16_encode_update(hex, CHECKSUM_BYTES, real.placeholder.data);
      bridge_set_md5(file->node, hex);
    }
    list_push(arena, values->files, real);
  }
}
