#include "daemon/worker/object/rewrite.h"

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

struct rewrite *rewrite_new(struct span old) {
  struct rewrite *rewrite = g_new0(struct rewrite, 1);
  rewrite->old = old;
  rewrite->out = g_byte_array_sized_new((guint)old.size);
  rewrite->moved = g_new(uint32_t, old.size + 1);
  rewrite->moved[0] = 0;
  return rewrite;
}

void rewrite_free(struct rewrite *rewrite) {
  if (!rewrite)
    return;
  g_byte_array_unref(rewrite->out);
  g_free(rewrite->moved);
  g_free(rewrite);
}

void rewrite_keep(struct rewrite *rewrite, size_t end) {
  size_t size = end - rewrite->done;
  uint32_t *moved = rewrite->moved + rewrite->done;
  uint32_t first = rewrite->out->len;
  for (size_t i = 0; i <= size; i++)
    moved[i] = first + (uint32_t)i;
  span_append(rewrite->out, span_of(rewrite->old.data + rewrite->done, size));
  rewrite->done = end;
}

GByteArray *rewrite_replace(struct rewrite *rewrite, size_t start, size_t end) {
  rewrite_keep(rewrite, start);
  while (rewrite->done < end)
    rewrite->moved[++rewrite->done] = rewrite->out->len;
  return rewrite->out;
}

void rewrite_patch(struct rewrite *rewrite, size_t offset, uint64_t value,
                   size_t size) {
  memcpy(rewrite->out->data + rewrite->moved[offset], &value, size);
}

void rewrite_end_unit(struct rewrite *rewrite, size_t start, size_t end) {
  rewrite_keep(rewrite, end);
  rewrite_patch(rewrite, start, rewrite->moved[end] - rewrite->moved[start] - 4,
                4);
}

bool rewrite_distance(const struct rewrite *rewrite, uint64_t base,
                      uint64_t *distance) {
  if (base > rewrite->done || *distance > rewrite->done - base)
    return false;
  *distance = rewrite->moved[base + *distance] - rewrite->moved[base];
  return true;
}
