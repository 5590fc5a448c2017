#include "proto/bitcode/bitstream.h"

enum { ENTER_BLOCK = 1, DEFINE_ABBREVIATION, PLAIN_RECORD, FIRST_ABBREVIATION };
enum encoding { LITERAL, FIXED, VARIABLE, ARRAY, CHAR6, BLOB };
enum { MOST_ABBREVIATIONS = 4, MOST_OPERANDS = 8, WIDEST_FIELD = 32 };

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
  memcpy(&word, stream->data.data + byte,
         MIN(sizeof word, stream->data.size - byte));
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
  return span_of(stream->data.data + start, size);
}

struct bitstream_block bitstream_next_block(struct bitstream *stream) {
  struct bitstream_block block;
  if (read_fixed(stream, 2) != ENTER_BLOCK)
    fail(stream);
  block.id = read_variable(stream, 8);
  block.abbreviation_width = (unsigned)read_variable(stream, 4);
  align_to_word(stream);
  block.body = read_bytes(stream, read_fixed(stream, 32) * 4);
  return block;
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

static void read_scalar(struct bitstream *stream, struct operand operand,
                        struct bitstream_record *record) {
  static const char char6[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  uint64_t value = operand.value;
  if (operand.encoding == FIXED)
    value = read_fixed(stream, operand.value);
  else if (operand.encoding == VARIABLE)
    value = read_variable(stream, operand.value);
  else if (operand.encoding == CHAR6)
    value = (uint8_t)char6[read_fixed(stream, 6)];
  else if (operand.encoding != LITERAL)
    fail(stream);
  if (record->value_count < sizeof record->values)
    record->values[record->value_count++] = (uint8_t)value;
}

static void read_array(struct bitstream *stream, struct operand element,
                       struct bitstream_record *record) {
  uint64_t count = read_variable(stream, 6);
  count = MIN(count, sizeof record->values);
  for (uint64_t i = 0; i < count; i++)
    read_scalar(stream, element, record);
}

static void read_abbreviated(struct bitstream *stream,
                             const struct abbreviation *abbreviation,
                             struct bitstream_record *record) {
  for (size_t i = 0; i < abbreviation->count; i++) {
    struct operand operand = abbreviation->operands[i];
    if (operand.encoding == BLOB)
      record->blob = read_bytes(stream, read_variable(stream, 6));
    else if (operand.encoding == ARRAY && i + 2 == abbreviation->count)
      read_array(stream, abbreviation->operands[++i], record);
    else
      read_scalar(stream, operand, record);
  }
}

bool bitstream_first_record(const struct bitstream_block *block,
                            struct bitstream_record *record) {
  struct bitstream stream = {block->body};
  struct abbreviation abbreviations[MOST_ABBREVIATIONS];
  size_t count = 0;
  uint64_t id = 0;
  while ((id = read_fixed(&stream, block->abbreviation_width)) ==
             DEFINE_ABBREVIATION &&
         count < MOST_ABBREVIATIONS)
    read_abbreviation(&stream, &abbreviations[count++]);

  *record = (struct bitstream_record){0};
  if (id == PLAIN_RECORD) {
    struct operand plain = {VARIABLE, 6};
    read_scalar(&stream, plain, record);
    read_array(&stream, plain, record);
  } else if (id >= FIRST_ABBREVIATION && id - FIRST_ABBREVIATION < count) {
    read_abbreviated(&stream, &abbreviations[id - FIRST_ABBREVIATION], record);
  } else {
    fail(&stream);
  }
  return !stream.failed && record->value_count;
}
