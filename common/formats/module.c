#include "common/formats/module.h"

#include "common/formats/bitstream.h"

enum { RECORD_SOURCE_FILE = 16, RECORD_HASH };

static void read_module(const struct bitstream_block *module,
                        struct arena *arena, struct module_traits *traits) {
  auto_bitstream_walk walk;
  bitstream_walk_init(&walk, module);
  while (bitstream_walk_next(&walk)) {
    if (walk.is_block) {
      traits->is_thin |= walk.block.id == BLOCK_THIN_SUMMARY;
      traits->has_full_summary |= walk.block.id == BLOCK_FULL_SUMMARY;
    } else if (walk.code == RECORD_SOURCE_FILE && !*traits->source) {
      traits->source = bitstream_text(walk.values, 1, arena);
    } else if (walk.code == RECORD_HASH &&
               walk.values->len == 1 + G_N_ELEMENTS(traits->hash.words)) {
      for (guint i = 1; i < walk.values->len; i++)
        traits->hash.words[i - 1] = g_array_index(walk.values, uint64_t, i);
    }
  }
}

struct module_traits module_traits_of(struct span data, struct arena *arena) {
  struct module_traits traits = {""};
  struct bitstream stream = {bitcode_unwrap(data), BITCODE_MAGIC_BYTES * 8};
  while (!stream.failed) {
    struct bitstream_block block = bitstream_next_block(&stream);
    if (!stream.failed && block.id == BLOCK_MODULE)
      read_module(&block, arena, &traits);
  }
  return traits;
}
