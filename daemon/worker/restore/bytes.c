#include "daemon/worker/restore/bytes.h"

#define LEB_MORE 0x80U
#define LEB_SIGN 0x40U
#define LEB_BITS 0x7fU

// Also gives the number of bits that the encoding holds.
static uint64_t read_leb(struct reader *in, unsigned *bits) {
  uint64_t value = 0;
  uint64_t byte = 0;
  *bits = 0;
  do {
    byte = read_fixed(in, 1);
    if (*bits < 64) {
      value |= (byte & LEB_BITS) << *bits;
      *bits += 7;
    }
  } while (byte & LEB_MORE);
  return value;
}

uint64_t read_uleb(struct reader *in) {
  unsigned bits = 0;
  return read_leb(in, &bits);
}

int64_t read_sleb(struct reader *in) {
  unsigned bits = 0;
  uint64_t value = read_leb(in, &bits);
  if (bits < 64 && value >> (bits - 1))
    value |= UINT64_MAX << bits;
  return (int64_t)value;
}

void read_skip_string(struct reader *in) {
  while (read_fixed(in, 1))
    ;
}

struct reader read_unit(struct reader *in) {
  uint64_t length = read_fixed(in, 4);
  size_t start = in->at;
  read_skip(in, length); // The mark of DWARF 64 is too long for any section.
  return (struct reader){in->data, in->failed ? in->at : start, in->at,
                         in->failed};
}

void write_fixed(GByteArray *out, uint64_t value, size_t size) {
  span_append(out, span_of(&value, size));
}

void write_uleb(GByteArray *out, uint64_t value) {
  for (; value > LEB_BITS; value >>= 7)
    write_fixed(out, (value & LEB_BITS) | LEB_MORE, 1);
  write_fixed(out, value, 1);
}

void write_sleb(GByteArray *out, int64_t value) {
  for (; value < -(int64_t)LEB_SIGN || value >= LEB_SIGN; value >>= 7)
    write_fixed(out, ((uint64_t)value & LEB_BITS) | LEB_MORE, 1);
  write_fixed(out, (uint64_t)value & LEB_BITS, 1);
}
