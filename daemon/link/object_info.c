#include "daemon/link/object_info.h"

SCHEMA(object_info, FIELD(object_info, object_bytes),
       CHILD_LIST(object_info, diagnostics, diagnostic),
       CHILD_LIST(object_info, outputs, output), FIELD_LIST(object_info, reads),
       CHILD(object_info, text, text_sizes));

GBytes *object_info_of(const struct entry *entry) {
  g_autoptr(arena_t) arena = arena_new();
  struct span meta = span_of_bytes(entry->meta);
  struct product product;
  struct error ignored;
  if (record_decode(&product_schema, meta, arena, &product, &ignored) < 0)
    return NULL;
  struct object_info info = {
      .object_bytes = g_bytes_get_size(entry->payload),
      .diagnostics = {product.diagnostics.at, product.diagnostics.count},
      .reads = {product.reads.at, product.reads.count},
      .text = product.text};
  // In the entry's file, the meta follows the object.
  FOR_EACH (each, product.outputs) {
    size_t in_meta =
        each->data.size ? (size_t)(each->data.data - meta.data) : 0;
    list_push(arena, info.outputs,
              (struct output){.name = each->name,
                              .offset = info.object_bytes + in_meta,
                              .size = each->data.size,
                              .id = digest_fingerprint(each->data)});
  }
  return record_encode(&object_info_schema, &info);
}
