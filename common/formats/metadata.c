// Each step gives false on anything unexpected, which LLVM's reader can then
// report.
#include "common/formats/metadata.h"

#include "common/formats/bitstream.h"

enum {
  RECORD_NAME = 4,
  RECORD_COMPILE_UNIT = 20,
  RECORD_STRINGS = 35,
  RECORD_GLOBAL_ATTACHMENT = 36,
  RECORD_INDEX_OFFSET = 38,
  RECORD_INDEX = 39,
  // A plain record is a series of numbers in chunks of six bits: its code, its
  // length and its operands. A chunk's top bit says that more follow.
  CHUNK_BITS = 6,
  HEADER_NUMBERS = 2,
  // The enums, retained types, globals, imports and macros of a compile unit.
  LIST_OPERANDS = 1 << 9 | 1 << 10 | 1 << 12 | 1 << 13 | 1 << 15,
};

// Positions are in bits, from the start of the metadata block's body.
struct scan {
  struct bitstream_walk walk;
  struct arena *arena;
  uint64_t kind_count;
  uint64_t string_count; // Nodes are numbered after the strings.
  uint64_t first_node;
  LIST(uint64_t) nodes; // Their positions.
  LIST(uint64_t) units;
  LIST(uint64_t) fields; // The positions of the numbers to clear.
  GArray *attachments;
};

static size_t operand_count(const struct bitstream_walk *walk) {
  return walk->values->len - 1;
}

static uint64_t operand(const struct bitstream_walk *walk, size_t index) {
  return g_array_index(walk->values, uint64_t, index + 1);
}

static bool next_record(struct bitstream_walk *walk) {
  return bitstream_walk_next(walk) && !walk->is_block;
}

static bool jump(struct bitstream_walk *walk, uint64_t position) {
  walk->stream.position = position;
  return position < walk->stream.data.size * 8;
}

// Older versions keep more in the lists, and number custom kinds otherwise.
static bool is_from_our_llvm(const struct bitstream_block *identification,
                             struct arena *arena) {
  static const char ours[] = "LLVM" LTOD_LLVM_VERSION;
  auto_bitstream_walk walk;
  bitstream_walk_init(&walk, identification);
  return identification->id == BLOCK_IDENTIFICATION && next_record(&walk) &&
         strncmp(bitstream_text(walk.values, 1, arena), ours,
                 strcspn(ours, ".") + 1) == 0;
}

static bool find_metadata(struct span bitcode, struct arena *arena,
                          struct bitstream_block *metadata) {
  struct bitstream stream = {bitcode};
  struct bitstream_block identification = bitstream_next_block(&stream);
  struct bitstream_block module = bitstream_next_block(&stream);
  if (stream.failed || module.id != BLOCK_MODULE ||
      !is_from_our_llvm(&identification, arena))
    return false;
  auto_bitstream_walk walk;
  bitstream_walk_init(&walk, &module);
  while (bitstream_walk_next(&walk))
    if (walk.is_block && walk.block.id == BLOCK_METADATA) {
      *metadata = walk.block;
      return true;
    }
  return false;
}

static bool is_node(const struct scan *scan, uint64_t id) {
  return id >= scan->string_count &&
         id - scan->string_count < scan->nodes.count;
}

static bool skip_nodes(struct scan *scan) {
  struct bitstream_walk *walk = &scan->walk;
  scan->first_node = walk->stream.position;
  if (operand_count(walk) != 2)
    return false;
  uint64_t index =
      scan->first_node + operand(walk, 0) + (operand(walk, 1) << 32);
  // A distance that wraps around would lead back here for ever.
  return index >= scan->first_node && jump(walk, index);
}

// The index gives each node's distance from the one before it.
static void read_index(struct scan *scan) {
  uint64_t position = scan->first_node;
  list_alloc(scan->arena, scan->nodes, operand_count(&scan->walk));
  for (size_t i = 0; i < scan->nodes.count; i++) {
    position += operand(&scan->walk, i);
    scan->nodes.at[i] = position;
  }
}

static bool read_named_node(struct scan *scan) {
  struct bitstream_walk *walk = &scan->walk;
  bool lists_units =
      strcmp(bitstream_text(walk->values, 1, scan->arena), "llvm.dbg.cu") == 0;
  if (!next_record(walk))
    return false;
  for (size_t i = 0; lists_units && i < operand_count(walk); i++)
    list_push(scan->arena, scan->units, operand(walk, i));
  return true;
}

static bool read_attachments(struct scan *scan) {
  const struct bitstream_walk *walk = &scan->walk;
  if (!walk->is_plain || operand_count(walk) % 2 == 0)
    return false;
  // The reader ignores a record whose code is zero.
  list_push(scan->arena, scan->fields, walk->start);
  for (size_t i = 1; i < operand_count(walk); i += 2) {
    struct metadata_attachment attachment = {operand(walk, 0), operand(walk, i),
                                             operand(walk, i + 1)};
    if (attachment.kind >= scan->kind_count || !is_node(scan, attachment.node))
      return false;
    g_array_append_val(scan->attachments, attachment);
  }
  return true;
}

static bool read_record(struct scan *scan) {
  struct bitstream_walk *walk = &scan->walk;
  switch (walk->code) {
  case RECORD_STRINGS:
    scan->string_count = operand_count(walk) ? operand(walk, 0) : 0;
    return true;
  case RECORD_INDEX_OFFSET:
    return skip_nodes(scan);
  case RECORD_INDEX:
    read_index(scan);
    return true;
  case RECORD_NAME:
    return read_named_node(scan);
  case RECORD_GLOBAL_ATTACHMENT:
    return read_attachments(scan);
  default:
    return false; // A small module has no index, and is read whole.
  }
}

// Gives the end of a number that has been read before, and so is whole.
static uint64_t number_end(const uint8_t *body, uint64_t position) {
  uint64_t top = position + CHUNK_BITS - 1;
  while ((body[top / 8] >> (top % 8)) & 1)
    top += CHUNK_BITS;
  return top + 1;
}

// In other languages a type has an identifier. The first one that is loaded
// under it stands for all, even if nothing uses it.
static bool is_c(const struct bitstream_walk *unit) {
  enum { C89 = 0x01, C = 0x02, C99 = 0x0c, C11 = 0x1d, C17 = 0x2c };
  uint64_t language = operand_count(unit) > 1 ? operand(unit, 1) : 0;
  return language == C89 || language == C || language == C99 ||
         language == C11 || language == C17;
}

static bool read_unit(struct scan *scan, uint64_t id) {
  struct bitstream_walk *walk = &scan->walk;
  if (!is_node(scan, id) ||
      !jump(walk, scan->nodes.at[id - scan->string_count]) ||
      !next_record(walk) || walk->code != RECORD_COMPILE_UNIT ||
      !walk->is_plain || !is_c(walk))
    return false;
  uint64_t position = walk->start;
  for (uint32_t lists = LIST_OPERANDS << HEADER_NUMBERS;
       lists && position < walk->stream.position; lists >>= 1) {
    if (lists & 1)
      list_push(scan->arena, scan->fields, position);
    position = number_end(walk->stream.data.data, position);
  }
  return true;
}

static bool read_metadata(struct scan *scan) {
  struct bitstream_walk *walk = &scan->walk;
  while (bitstream_walk_next(walk))
    if (walk->is_block || !read_record(scan))
      return false;
  FOR_EACH (id, scan->units)
    if (!read_unit(scan, *id))
      return false;
  return !walk->stream.failed;
}

// Makes a number zero, in as many chunks as it had.
static void clear_number(uint8_t *body, uint64_t position) {
  uint64_t end = number_end(body, position);
  for (uint64_t bit = position; bit < end; bit++)
    if ((bit - position) % CHUNK_BITS != CHUNK_BITS - 1)
      body[bit / 8] &= ~(1U << (bit % 8));
}

GArray *metadata_hide(uint8_t *module, size_t size, uint64_t kind_count) {
  g_autoptr(arena_t) arena = arena_new();
  struct scan scan = {.arena = arena,
                      .kind_count = kind_count,
                      .attachments = g_array_new(
                          false, false, sizeof(struct metadata_attachment))};
  struct bitstream_block block;
  if (!find_metadata(span_of(module, size), arena, &block))
    return scan.attachments;
  bitstream_walk_init(&scan.walk, &block);
  bool understood = read_metadata(&scan);
  bitstream_walk_fini(&scan.walk);
  if (!understood)
    return g_array_set_size(scan.attachments, 0);
  FOR_EACH (field, scan.fields)
    clear_number(module + (block.body.data - module), *field);
  return scan.attachments;
}
