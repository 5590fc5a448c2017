#include "common/formats/bitstream.h"

enum encoding { LITERAL, FIXED, VARIABLE, ARRAY, CHAR6, BLOB };
enum { MOST_ELEMENTS = 1 << 25, MOST_OPERANDS = 16, WIDEST_FIELD = 32 };

struct operand {
  enum encoding encoding;
  uint64_t value; // A literal, or a width.
};

struct abbreviation {
  struct operand operands[MOST_OPERANDS];
  size_t count;
};

static uint64_t fail(struct bitstream *stream) {
  stream->failed = true;
  return 0;
}

static uint64_t read_fixed(struct bitstream *stream, uint64_t width) {
  if (stream->failed || !width || width > WIDEST_FIELD ||
      stream->position + width > stream->data.size * 8)
    return fail(stream);
  size_t byte = stream->position / 8;
  uint64_t word = 0;
  if (stream->data.size - byte >= sizeof word) // One load, and no call.
    memcpy(&word, stream->data.data + byte, sizeof word);
  else
    memcpy(&word, stream->data.data + byte, stream->data.size - byte);
  word = GUINT64_FROM_LE(word) >> (stream->position % 8);
  stream->position += width;
  return word & ((UINT64_C(1) << width) - 1);
}

static uint64_t read_variable(struct bitstream *stream, uint64_t width) {
  if (width < 2 || width > WIDEST_FIELD)
    return fail(stream);
  uint64_t more = UINT64_C(1) << (width - 1);
  uint64_t value = 0;
  for (uint64_t shift = 0; shift < 64; shift += width - 1) {
    uint64_t chunk = read_fixed(stream, width);
    value |= (chunk & (more - 1)) << shift;
    if (!(chunk & more))
      return value;
  }
  return fail(stream);
}

static void align_to_word(struct bitstream *stream) {
  stream->position = (stream->position + 31) & ~UINT64_C(31);
}

static struct span read_bytes(struct bitstream *stream, uint64_t size) {
  align_to_word(stream);
  size_t start = stream->position / 8;
  if (stream->failed || start > stream->data.size ||
      size > stream->data.size - start)
    return span_of(NULL, fail(stream));
  stream->position += size * 8;
  align_to_word(stream);
  return span_of(stream->data.data + start, size);
}

static struct bitstream_block read_block(struct bitstream *stream) {
  struct bitstream_block block;
  block.id = read_variable(stream, 8);
  block.abbreviation_width = (unsigned)read_variable(stream, 4);
  align_to_word(stream);
  block.body = read_bytes(stream, read_fixed(stream, 32) * 4);
  return block;
}

struct bitstream_block bitstream_next_block(struct bitstream *stream) {
  if (read_fixed(stream, 2) != BITSTREAM_ENTER_BLOCK)
    fail(stream);
  return read_block(stream);
}

static void read_abbreviation(struct bitstream *stream,
                              struct abbreviation *abbreviation) {
  abbreviation->count = read_variable(stream, 5);
  if (abbreviation->count > MOST_OPERANDS)
    abbreviation->count = fail(stream);
  for (size_t i = 0; i < abbreviation->count; i++) {
    struct operand *operand = &abbreviation->operands[i];
    if (read_fixed(stream, 1)) {
      *operand = (struct operand){LITERAL, read_variable(stream, 8)};
      continue;
    }
    *operand = (struct operand){(enum encoding)read_fixed(stream, 3)};
    if (operand->encoding == LITERAL)
      fail(stream);
    if (operand->encoding == FIXED || operand->encoding == VARIABLE)
      operand->value = read_variable(stream, 5);
  }
}

static uint64_t read_value(struct bitstream *stream, struct operand operand) {
  static const char char6[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  switch (operand.encoding) {
  case LITERAL:
    return operand.value;
  case FIXED: // A field with no width is zero.
    return operand.value ? read_fixed(stream, operand.value) : 0;
  case VARIABLE:
    return read_variable(stream, operand.value);
  case CHAR6:
    return (uint8_t)char6[read_fixed(stream, 6)];
  default:
    return fail(stream);
  }
}

static void read_scalar(struct bitstream_walk *walk, struct operand operand) {
  uint64_t value = read_value(&walk->stream, operand);
  g_array_append_val(walk->values, value);
}

static void read_array(struct bitstream_walk *walk, struct operand element) {
  struct bitstream *stream = &walk->stream;
  uint64_t count = read_variable(stream, 6);
  // Every element must take some bits, so that the input bounds their number.
  if (element.encoding == LITERAL ||
      (element.encoding == FIXED && !element.value) ||
      count > MIN(stream->data.size * 8, MOST_ELEMENTS))
    count = fail(stream);
  guint first = walk->values->len;
  g_array_set_size(walk->values, first + (guint)count);
  for (guint i = first; i < walk->values->len; i++)
    g_array_index(walk->values, uint64_t, i) = read_value(stream, element);
}

static void read_abbreviated(struct bitstream_walk *walk,
                             const struct abbreviation *abbreviation) {
  for (size_t i = 0; i < abbreviation->count; i++) {
    struct operand operand = abbreviation->operands[i];
    if (operand.encoding == BLOB)
      walk->blob = read_bytes(&walk->stream, read_variable(&walk->stream, 6));
    else if (operand.encoding == ARRAY && i + 2 == abbreviation->count)
      read_array(walk, abbreviation->operands[++i]);
    else
      read_scalar(walk, operand);
  }
}

static void read_record(struct bitstream_walk *walk, uint64_t id) {
  struct operand plain = {VARIABLE, 6};
  g_array_set_size(walk->values, 0);
  walk->blob = span_of(NULL, 0);
  walk->is_plain = id == BITSTREAM_PLAIN_RECORD;
  walk->start = walk->stream.position;
  if (walk->is_plain) {
    read_scalar(walk, plain);
    read_array(walk, plain);
  } else if (id - BITSTREAM_FIRST_ABBREVIATION < walk->abbreviations->len) {
    read_abbreviated(walk,
                     &g_array_index(walk->abbreviations, struct abbreviation,
                                    id - BITSTREAM_FIRST_ABBREVIATION));
  }
  walk->code = walk->values->len ? g_array_index(walk->values, uint64_t, 0)
                                 : fail(&walk->stream);
}

void bitstream_walk_init(struct bitstream_walk *walk,
                         const struct bitstream_block *block) {
  *walk = (struct bitstream_walk){
      {block->body},
      block->abbreviation_width,
      g_array_new(false, false, sizeof(struct abbreviation)),
      .values = g_array_new(false, false, sizeof(uint64_t))};
}

void bitstream_walk_fini(struct bitstream_walk *walk) {
  g_array_unref(walk->abbreviations);
  g_array_unref(walk->values);
}

bool bitstream_walk_next(struct bitstream_walk *walk) {
  enum { MOST_ABBREVIATIONS = 64 };
  struct bitstream *stream = &walk->stream;
  uint64_t id = 0;
  while ((id = read_fixed(stream, walk->abbreviation_width)) ==
             BITSTREAM_DEFINE_ABBREVIATION &&
         walk->abbreviations->len < MOST_ABBREVIATIONS) {
    struct abbreviation abbreviation;
    read_abbreviation(stream, &abbreviation);
    g_array_append_val(walk->abbreviations, abbreviation);
  }
  if (id == BITSTREAM_END_BLOCK)
    return false;
  walk->is_block = id == BITSTREAM_ENTER_BLOCK;
  if (walk->is_block)
    walk->block = read_block(stream);
  else
    read_record(walk, id);
  return !stream->failed;
}

char *bitstream_text(const GArray *values, size_t first, struct arena *arena) {
  char *text = arena_alloc(arena, values->len + 1, 1);
  for (size_t i = first; i < values->len; i++)
    text[i - first] = (char)g_array_index(values, uint64_t, i);
  return text;
}
