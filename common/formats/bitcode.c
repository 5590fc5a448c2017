#include "common/formats/bitcode.h"

#include "common/formats/bitstream.h"
#include "common/formats/elf_file.h"

static const char raw_magic[] = "BC\xC0\xDE";
static const char wrapper_magic[] = "\xDE\xC0\x17\x0B";

static bool starts_with(struct span data, const char *magic) {
  return data.size >= BITCODE_MAGIC_BYTES &&
         memcmp(data.data, magic, BITCODE_MAGIC_BYTES) == 0;
}

bool bitcode_has_magic(struct span data) {
  return starts_with(data, raw_magic) || starts_with(data, wrapper_magic);
}

struct span bitcode_unwrap(struct span data) {
  struct {
    uint32_t magic, version, offset, size;
  } header;
  if (!starts_with(data, wrapper_magic) || data.size < sizeof header)
    return data;
  memcpy(&header, data.data, sizeof header);
  uint64_t offset = GUINT32_FROM_LE(header.offset);
  uint64_t size = GUINT32_FROM_LE(header.size);
  return offset + size > data.size ? span_of(NULL, 0)
                                   : span_of(data.data + offset, size);
}

static bool read_blob(const struct bitstream_block *block, struct span *blob) {
  auto_bitstream_walk walk;
  bitstream_walk_init(&walk, block);
  bool ok = bitstream_walk_next(&walk) && !walk.is_block;
  *blob = walk.blob;
  return ok;
}

static bool read_producer(const struct bitstream_block *block,
                          struct bitcode *bitcode) {
  auto_bitstream_walk walk;
  bitstream_walk_init(&walk, block);
  if (!bitstream_walk_next(&walk) || walk.is_block)
    return false;
  for (size_t i = 1; i < MIN(walk.values->len, sizeof bitcode->producer); i++)
    bitcode->producer[i - 1] = (char)g_array_index(walk.values, uint64_t, i);
  return true;
}

static bool read_block(const struct bitstream_block *block,
                       struct bitcode *bitcode) {
  bool has_symbols = bitcode->symbol_table.size;
  switch (block->id) {
  case BLOCK_IDENTIFICATION:
    return bitcode->module_count || read_producer(block, bitcode);
  case BLOCK_MODULE:
    bitcode->module_count++;
    return true;
  case BLOCK_SYMBOL_TABLE:
    return has_symbols || read_blob(block, &bitcode->symbol_table);
  case BLOCK_STRING_TABLE:
    // A symbol table's strings are in the first string table after it.
    return !has_symbols || bitcode->string_table.size ||
           read_blob(block, &bitcode->string_table);
  default:
    return true;
  }
}

int bitcode_read(struct span data, struct bitcode *bitcode, struct error *err) {
  enum { PADDING_BYTES = 8 }; // Archivers may leave this much at the end.
  *bitcode = (struct bitcode){0};
  struct bitstream stream = {bitcode_unwrap(data), BITCODE_MAGIC_BYTES * 8};
  if (!starts_with(stream.data, raw_magic))
    return error_set(err, "not a bitcode file");
  while ((stream.position / 8) + PADDING_BYTES < stream.data.size) {
    size_t offset = stream.position / 8;
    struct bitstream_block block = bitstream_next_block(&stream);
    if (stream.failed || !read_block(&block, bitcode))
      return error_set(
          err, "the bitcode is truncated or corrupt in the block at byte %zu",
          offset);
  }
  if (!bitcode->module_count)
    return error_set(err, "the bitcode is truncated: it has no module");
  if (!bitcode->string_table.size)
    bitcode->symbol_table = span_of(NULL, 0);
  return 0;
}

bool bitcode_is_newer(const struct bitcode *bitcode) {
  return g_str_has_prefix(bitcode->producer, "LLVM") &&
         g_ascii_strtoull(bitcode->producer + strlen("LLVM"), NULL, 10) >
             g_ascii_strtoull(LTOD_LLVM_VERSION, NULL, 10);
}

struct span bitcode_find(struct span file) {
  if (bitcode_has_magic(file))
    return file;
  struct elf_file elf;
  struct span section = span_of(NULL, 0);
  if (elf_file_open(file, &elf) && elf.header.e_type == ET_REL)
    section = elf_file_named_section(&elf, ".llvm.lto");
  return bitcode_has_magic(section) ? section : span_of(NULL, 0);
}
