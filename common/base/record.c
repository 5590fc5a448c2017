#include "common/base/record.h"

#include <msgpack.h>

size_t field_size(const struct field *field) {
  static const size_t sizes[] = {
      [FIELD_BOOL] = sizeof(bool),
      [FIELD_U32] = sizeof(uint32_t),
      [FIELD_U64] = sizeof(uint64_t),
      [FIELD_TEXT] = sizeof(char *),
      [FIELD_BYTES] = sizeof(struct span),
      [FIELD_DIGEST] = sizeof(struct digest),
  };
  return field->kind == FIELD_RECORD ? field->schema->size : sizes[field->kind];
}

static void pack_record(msgpack_packer *packer, const struct schema *schema,
                        const char *record);

static void pack_value(msgpack_packer *packer, const struct field *field,
                       const void *value) {
  switch (field->kind) {
  case FIELD_BOOL:
    (*(const bool *)value ? msgpack_pack_true : msgpack_pack_false)(packer);
    break;
  case FIELD_U32:
    msgpack_pack_uint32(packer, *(const uint32_t *)value);
    break;
  case FIELD_U64:
    msgpack_pack_uint64(packer, *(const uint64_t *)value);
    break;
  case FIELD_TEXT: {
    const char *text = *(const char *const *)value;
    msgpack_pack_str_with_body(packer, text, text ? strlen(text) : 0);
    break;
  }
  case FIELD_BYTES: {
    const struct span *span = value;
    msgpack_pack_bin_with_body(packer, span->data, span->size);
    break;
  }
  case FIELD_DIGEST:
    msgpack_pack_bin_with_body(packer, value, sizeof(struct digest));
    break;
  case FIELD_RECORD:
    pack_record(packer, field->schema, value);
    break;
  }
}

static void pack_record(msgpack_packer *packer, const struct schema *schema,
                        const char *record) {
  msgpack_pack_array(packer, schema->field_count);
  for (size_t i = 0; i < schema->field_count; i++) {
    const struct field *field = &schema->fields[i];
    if (!field->is_list) {
      pack_value(packer, field, record + field->offset);
      continue;
    }
    struct any_list list;
    memcpy(&list, record + field->offset, sizeof list);
    msgpack_pack_array(packer, list.count);
    for (size_t n = 0; n < list.count; n++)
      pack_value(packer, field, (char *)list.at + (n * field_size(field)));
  }
}

static int on_packed(void *out, const char *data, size_t size) {
  if (size)
    span_append(out, span_of(data, size));
  return 0;
}

void record_write(const struct schema *schema, const void *record,
                  GByteArray *out) {
  msgpack_packer packer;
  msgpack_packer_init(&packer, out, on_packed);
  pack_record(&packer, schema, record);
}

GBytes *record_encode(const struct schema *schema, const void *record) {
  GByteArray *out = g_byte_array_new();
  record_write(schema, record, out);
  return g_byte_array_free_to_bytes(out);
}

static bool read_record(const struct schema *schema, const msgpack_object *from,
                        struct arena *arena, char *record);

static bool read_value(const struct field *field, const msgpack_object *from,
                       struct arena *arena, void *value) {
  static const msgpack_object_type types[] = {
      [FIELD_BOOL] = MSGPACK_OBJECT_BOOLEAN,
      [FIELD_U32] = MSGPACK_OBJECT_POSITIVE_INTEGER,
      [FIELD_U64] = MSGPACK_OBJECT_POSITIVE_INTEGER,
      [FIELD_TEXT] = MSGPACK_OBJECT_STR,
      [FIELD_BYTES] = MSGPACK_OBJECT_BIN,
      [FIELD_DIGEST] = MSGPACK_OBJECT_BIN,
      [FIELD_RECORD] = MSGPACK_OBJECT_ARRAY,
  };
  if (from->type != types[field->kind])
    return false;
  switch (field->kind) {
  case FIELD_BOOL:
    *(bool *)value = from->via.boolean;
    return true;
  case FIELD_U32:
    *(uint32_t *)value = (uint32_t)from->via.u64;
    return from->via.u64 <= UINT32_MAX;
  case FIELD_U64:
    *(uint64_t *)value = from->via.u64;
    return true;
  case FIELD_TEXT:
    *(const char **)value =
        arena_text(arena, span_of(from->via.str.ptr, from->via.str.size));
    return true;
  case FIELD_BYTES:
    *(struct span *)value = span_of(from->via.bin.ptr, from->via.bin.size);
    return true;
  case FIELD_DIGEST:
    if (from->via.bin.size != sizeof(struct digest))
      return false;
    memcpy(value, from->via.bin.ptr, sizeof(struct digest));
    return true;
  case FIELD_RECORD:
    return read_record(field->schema, from, arena, value);
  }
  return false;
}

static bool read_list(const struct field *field, const msgpack_object *from,
                      struct arena *arena, void *value) {
  if (from->type != MSGPACK_OBJECT_ARRAY)
    return false;
  size_t size = field_size(field);
  struct any_list list = {arena_alloc(arena, from->via.array.size, size),
                          from->via.array.size};
  memcpy(value, &list, sizeof list);
  for (size_t n = 0; n < list.count; n++)
    if (!read_value(field, &from->via.array.ptr[n], arena,
                    (char *)list.at + (n * size)))
      return false;
  return true;
}

static bool read_record(const struct schema *schema, const msgpack_object *from,
                        struct arena *arena, char *record) {
  static const msgpack_object empty = {.type = MSGPACK_OBJECT_ARRAY};
  if (from->type != MSGPACK_OBJECT_ARRAY)
    return false;
  for (size_t i = 0; i < schema->field_count; i++) {
    const struct field *field = &schema->fields[i];
    void *value = record + field->offset;
    if (i < from->via.array.size) {
      if (!(field->is_list ? read_list : read_value)(
              field, &from->via.array.ptr[i], arena, value))
        return false;
    } else if (field->kind == FIELD_TEXT && !field->is_list) {
      *(const char **)value = "";
    } else if (field->kind == FIELD_RECORD && !field->is_list) {
      read_record(field->schema, &empty, arena, value);
    }
  }
  return true;
}

// msgpack-c reserves room for as many items as an array claims, before it has
// seen any. So this checks first that the data holds all that it claims, in
// only the types that records use.
static bool holds_its_items(struct span data) {
  enum { FIRST = 0xc2, FIXARRAY = 0x90, FIXSTR = 0xa0, NIL = 0xc0 };
  static const struct {
    uint8_t width; // Of the number that follows the type.
    enum { UNUSED, SCALAR, BYTES, ITEMS } kind;
  } types[0x100 - FIRST] = {[0xc2 - FIRST] = {0, SCALAR},
                            {0, SCALAR},
                            {1, BYTES},
                            {2, BYTES},
                            {4, BYTES},
                            [0xcc - FIRST] = {1, SCALAR},
                            {2, SCALAR},
                            {4, SCALAR},
                            {8, SCALAR},
                            [0xd9 - FIRST] = {1, BYTES},
                            {2, BYTES},
                            {4, BYTES},
                            {2, ITEMS},
                            {4, ITEMS}};
  uint64_t at = 0;
  for (uint64_t due = 1; due; due--) {
    if (at + due > data.size)
      return false;
    uint8_t type = data.data[at++];
    if (type < NIL) {
      if (type >= 0x80 && type < FIXARRAY)
        return false;
      due += type >= FIXARRAY && type < FIXSTR ? type - FIXARRAY : 0;
      at += type >= FIXSTR ? type - FIXSTR : 0;
      continue;
    }
    if (type < FIRST || types[type - FIRST].kind == UNUSED)
      return false;
    uint64_t number = 0;
    for (int i = 0; i < types[type - FIRST].width; i++, at++)
      number = number << 8 | (at < data.size ? data.data[at] : 0);
    due += types[type - FIRST].kind == ITEMS ? number : 0;
    at += types[type - FIRST].kind == BYTES ? number : 0;
  }
  return at == data.size;
}

int record_decode(const struct schema *schema, struct span data,
                  struct arena *arena, void *record, struct error *err) {
  msgpack_unpacked unpacked;
  size_t used = 0;
  memset(record, 0, schema->size);
  msgpack_unpacked_init(&unpacked);
  bool good = holds_its_items(data) &&
              msgpack_unpack_next(&unpacked, (const char *)data.data, data.size,
                                  &used) == MSGPACK_UNPACK_SUCCESS &&
              read_record(schema, &unpacked.data, arena, record);
  msgpack_unpacked_destroy(&unpacked);
  return good ? 0 : error_set(err, "malformed %s record", schema->name);
}

void record_copy(const struct schema *schema, const void *from,
                 struct arena *arena, void *to) {
  struct error err;
  struct span data = arena_take(arena, record_encode(schema, from));
  if (record_decode(schema, data, arena, to, &err) < 0)
    g_error("%s", err.text);
}

void record_hash(const struct schema *schema, const void *record,
                 struct hasher *hasher) {
  g_autoptr(GBytes) bytes = record_encode(schema, record);
  hasher_add(hasher, span_of_bytes(bytes));
}
