// Turns plain structs into msgpack and back, by a table of their fields.
//
// A record is a msgpack array of its fields in table order. Fields are only
// ever appended: a reader zeroes those that are missing and skips extra ones,
// so stored records stay readable. Decoded text is never NULL.
#pragma once

#include "common/base/arena.h"
#include "common/base/digest.h"
#include "common/base/error.h"

G_BEGIN_DECLS

enum field_kind {
  FIELD_BOOL,
  FIELD_U32, // Enumerations too.
  FIELD_U64,
  FIELD_TEXT,
  FIELD_BYTES,
  FIELD_DIGEST,
  FIELD_RECORD,
};

struct field {
  const char *name;
  size_t offset;
  enum field_kind kind;
  bool is_list;
  const struct schema *schema; // For FIELD_RECORD.
};

struct schema {
  const char *name;
  size_t size;
  const struct field *fields;
  size_t field_count;
};

#define FIELD_KIND(value)                                                      \
  _Generic((value),                                                            \
      bool: FIELD_BOOL,                                                        \
      uint32_t: FIELD_U32,                                                     \
      uint64_t: FIELD_U64,                                                     \
      const char *: FIELD_TEXT,                                                \
      struct span: FIELD_BYTES,                                                \
      struct digest: FIELD_DIGEST)

// The entries of a table for `struct type`.
#define FIELD(type, name)                                                      \
  {#name, offsetof(struct type, name), FIELD_KIND((struct type){0}.name),      \
   false, NULL}
#define FIELD_LIST(type, name)                                                 \
  {#name, offsetof(struct type, name), FIELD_KIND(*(struct type){0}.name.at),  \
   true, NULL}
#define CHILD(type, name, child)                                               \
  {#name, offsetof(struct type, name), FIELD_RECORD, false, &child##_schema}
#define CHILD_LIST(type, name, child)                                          \
  {#name, offsetof(struct type, name), FIELD_RECORD, true, &child##_schema}

// Defines `type_schema` for `struct type`. It may follow `static`.
#define SCHEMA(type, ...)                                                      \
  const struct schema type##_schema = {                                        \
      #type, sizeof(struct type), (const struct field[]){__VA_ARGS__},         \
      sizeof((struct field[]){__VA_ARGS__}) / sizeof(struct field)}

// The layout that every LIST shares.
struct any_list {
  void *at;
  size_t count;
};

// The size in memory of one value, or one item, of `field`.
size_t field_size(const struct field *field);

// Appends `record` to `out`. NULL text is written as empty.
void record_write(const struct schema *schema, const void *record,
                  GByteArray *out);
GBytes *record_encode(const struct schema *schema, const void *record);

// Text and lists go into `arena`; spans point into `data`.
int record_decode(const struct schema *schema, struct span data,
                  struct arena *arena, void *record, struct error *err);

// Makes a copy that depends on nothing but `arena`.
void record_copy(const struct schema *schema, const void *from,
                 struct arena *arena, void *to);

void record_hash(const struct schema *schema, const void *record,
                 struct hasher *hasher);

G_END_DECLS
