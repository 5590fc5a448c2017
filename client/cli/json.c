#include "client/cli/json.h"

json_t *json_of_text(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
  return json_string(valid);
}

static json_t *json_of_value(const struct field *field, const void *value) {
  switch (field->kind) {
  case FIELD_BOOL:
    return json_boolean(*(const bool *)value);
  case FIELD_U32:
    return json_integer(*(const uint32_t *)value);
  case FIELD_U64:
    return json_integer((json_int_t)MIN(*(const uint64_t *)value, INT64_MAX));
  case FIELD_TEXT:
    return json_of_text(*(const char *const *)value);
  case FIELD_BYTES: {
    const struct span *span = value;
    g_autofree char *text = g_base64_encode(span->data, span->size);
    return json_string(text);
  }
  case FIELD_DIGEST:
    return json_string(digest_hex(value).text);
  case FIELD_RECORD:
    return json_of_record(field->schema, value);
  }
  return json_null();
}

static json_t *json_of_list(const struct field *field, const void *value) {
  struct any_list list;
  memcpy(&list, value, sizeof list);
  json_t *array = json_array();
  for (size_t i = 0; i < list.count; i++)
    json_array_append_new(
        array, json_of_value(field, (char *)list.at + (i * field_size(field))));
  return array;
}

json_t *json_of_record(const struct schema *schema, const void *record) {
  json_t *object = json_object();
  for (size_t i = 0; i < schema->field_count; i++) {
    const struct field *field = &schema->fields[i];
    json_object_set_new(object, field->name,
                        (field->is_list ? json_of_list : json_of_value)(
                            field, (const char *)record + field->offset));
  }
  return object;
}

json_t *json_of_status(const struct status *status) {
  json_t *json = json_of_record(&status_schema, status);
  json_object_set_new(json, "running", json_boolean(status->pid));
  if (!status->pid)
    json_object_set_new(json, "pid", json_null());
  return json;
}

void json_print(json_t *value) {
  // In ASCII, as terminals obey some of Unicode's control characters.
  json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
  putchar('\n');
  json_decref(value);
}
