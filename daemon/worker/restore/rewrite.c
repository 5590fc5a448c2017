#include "daemon/worker/restore/rewrite.h"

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
