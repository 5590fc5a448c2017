#include "common/formats/shard_index.h"

#include "common/formats/bitcode.h"
#include "common/formats/bitstream.h"

enum { TABLE_ENTRY = 1, TABLE_HASH }; // An entry is a number, then a path.
enum { WORD_BYTES = 4, OPERAND_WIDTH = 6 };

struct writer {
  GByteArray *bytes;
  uint64_t pending;
  unsigned pending_bits;
};

static void write_fixed(struct writer *writer, uint64_t value, unsigned width) {
  writer->pending |= value << writer->pending_bits;
  for (writer->pending_bits += width; writer->pending_bits >= 8;
       writer->pending_bits -= 8) {
    g_byte_array_append(writer->bytes, &(uint8_t){(uint8_t)writer->pending}, 1);
    writer->pending >>= 8;
  }
}

static void write_operand(struct writer *writer, uint64_t value) {
  const uint64_t more = 1U << (OPERAND_WIDTH - 1);
  for (; value >= more; value /= more)
    write_fixed(writer, (value % more) | more, OPERAND_WIDTH);
  write_fixed(writer, value, OPERAND_WIDTH);
}

static void write_record(struct writer *writer, unsigned width,
                         const GArray *values) {
  write_fixed(writer, BITSTREAM_PLAIN_RECORD, width);
  write_operand(writer, g_array_index(values, uint64_t, 0));
  write_operand(writer, values->len - 1);
  for (guint i = 1; i < values->len; i++)
    write_operand(writer, g_array_index(values, uint64_t, i));
}

static void write_end(struct writer *writer, unsigned width) {
  write_fixed(writer, BITSTREAM_END_BLOCK, width);
  while (writer->pending_bits || writer->bytes->len % WORD_BYTES)
    write_fixed(writer, 0, 1);
}

static void replace_path(GArray *entry, struct arena *arena,
                         struct shard_index *index) {
  g_autofree char *position = g_strdup_printf("%zu", index->paths.count);
  list_push(arena, index->paths, bitstream_text(entry, 2, arena));
  g_array_set_size(entry, 2);
  for (const char *digit = position; *digit; digit++)
    g_array_append_vals(entry, &(uint64_t){(uint8_t)*digit}, 1);
}

static void replace_hash(GArray *record, const struct module_hash *hash) {
  g_array_set_size(record, 1);
  for (size_t i = 0; i < G_N_ELEMENTS(hash->words); i++)
    g_array_append_vals(record, &(uint64_t){hash->words[i]}, 1);
}

// Appends a new body for the table of paths to `out`.
static bool rewrite_table(const struct bitstream_block *table,
                          const struct module_hash *hashes, struct arena *arena,
                          struct shard_index *index, GByteArray *out) {
  struct writer writer = {out};
  auto_bitstream_walk walk;
  bitstream_walk_init(&walk, table);
  while (bitstream_walk_next(&walk)) {
    if (walk.is_block)
      return false;
    if (walk.code == TABLE_ENTRY && walk.values->len >= 2)
      replace_path(walk.values, arena, index);
    else if (walk.code != TABLE_HASH || !index->paths.count)
      return false;
    else if (hashes)
      replace_hash(walk.values, &hashes[index->paths.count - 1]);
    write_record(&writer, table->abbreviation_width, walk.values);
  }
  if (walk.stream.failed)
    return false;
  write_end(&writer, table->abbreviation_width);
  return true;
}

// A block's length is in the word before its body.
static void set_length(GByteArray *out, size_t body_offset, size_t bytes) {
  uint32_t words = GUINT32_TO_LE(bytes / WORD_BYTES);
  memcpy(out->data + body_offset - WORD_BYTES, &words, WORD_BYTES);
}

static bool make_portable(struct span data, struct span module,
                          const struct bitstream_block *table,
                          const struct module_hash *hashes, struct arena *arena,
                          struct shard_index *index) {
  size_t start = table->body.data - data.data;
  size_t end = start + table->body.size;
  g_autoptr(GByteArray) out = g_byte_array_sized_new(data.size);
  span_append(out, span_of(data.data, start));
  if (!rewrite_table(table, hashes, arena, index, out))
    return false;
  size_t size = out->len - start;
  set_length(out, start, size);
  set_length(out, module.data - data.data,
             module.size - table->body.size + size);
  span_append(out, span_of(data.data + end, data.size - end));
  index->portable = arena_copy(arena, span_of_array(out));
  return true;
}

bool shard_index_may_name(const char *written, const char *path) {
  bool is_exact = true;
  for (; *written && *path; written++, path++) {
    if (is_exact ? *written != *path : (*written & *path) != *path)
      return false;
    is_exact &= (uint8_t)*path < 0x80;
  }
  return *written == *path;
}

int shard_index_read(struct span data, const struct module_hash *hashes,
                     struct arena *arena, struct shard_index *index,
                     struct error *err) {
  *index = (struct shard_index){0};
  struct bitstream stream = {data, BITCODE_MAGIC_BYTES * 8};
  struct bitstream_block module = bitstream_next_block(&stream);
  if (bitcode_has_magic(data) && !stream.failed && module.id == BLOCK_MODULE) {
    auto_bitstream_walk walk;
    bitstream_walk_init(&walk, &module);
    while (bitstream_walk_next(&walk))
      if (walk.is_block && walk.block.id == BLOCK_MODULE_PATHS &&
          make_portable(data, module.body, &walk.block, hashes, arena, index))
        return 0;
  }
  return error_set(err, "not a ThinLTO index, or a damaged one");
}
