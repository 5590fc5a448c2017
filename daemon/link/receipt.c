#include "daemon/link/receipt.h"

SCHEMA(receipt, FIELD(receipt, object_bytes),
       CHILD_LIST(receipt, diagnostics, diagnostic),
       CHILD_LIST(receipt, outputs, output), FIELD_LIST(receipt, reads),
       CHILD(receipt, text, text_sizes));

GBytes *receipt_of(const struct entry *entry) {
  g_autoptr(arena_t) arena = arena_new();
  struct span meta = span_of_bytes(entry->meta);
  struct product product;
  struct error ignored;
  if (record_decode(&product_schema, meta, arena, &product, &ignored) < 0)
    return NULL;
  struct receipt receipt = {
      .object_bytes = g_bytes_get_size(entry->payload),
      .diagnostics = {product.diagnostics.at, product.diagnostics.count},
      .reads = {product.reads.at, product.reads.count},
      .text = product.text};
  // In the entry's file, the meta follows the object.
  FOR_EACH (each, product.outputs) {
    size_t in_meta =
        each->data.size ? (size_t)(each->data.data - meta.data) : 0;
    list_push(arena, receipt.outputs,
              (struct output){.name = each->name,
                              .offset = receipt.object_bytes + in_meta,
                              .size = each->data.size,
                              .id = digest_fingerprint(each->data)});
  }
  return record_encode(&receipt_schema, &receipt);
}
