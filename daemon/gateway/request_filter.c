#include "daemon/gateway/request_filter.h"

#include "common/settings/settings.h"

// Anyone can make two files with one fingerprint, and so could plant a result
// for another client's module.
// NOLINTNEXTLINE(misc-no-recursion): The depth is that of our own schemas.
static bool has_fingerprint(const struct schema *schema, const void *record) {
  for (size_t i = 0; i < schema->field_count; i++) {
    const struct field *field = &schema->fields[i];
    struct any_list values = {(char *)record + field->offset, 1};
    if (field->is_list)
      memcpy(&values, values.at, sizeof values);
    for (size_t j = 0; j < values.count; j++) {
      const void *value = (char *)values.at + (j * field_size(field));
      if (field->kind == FIELD_RECORD
              ? has_fingerprint(field->schema, value)
              : field->kind == FIELD_DIGEST && digest_is_set(value) &&
                    digest_is_fingerprint(value))
        return true;
    }
  }
  return false;
}

// The others name the server's files, or hosts for it to call.
static bool is_harmless(const char *assignment) {
  static const enum setting harmless[] = {SETTING_FALLBACK, SETTING_JOBS,
                                          SETTING_VERIFY, SETTING_TIME_LIMIT,
                                          SETTING_SLOW_AFTER};
  for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++) {
    const char *name = setting_table[harmless[i]].name;
    if (g_str_has_prefix(assignment, name) && assignment[strlen(name)] == '=')
      return true;
  }
  return false;
}

static void restrict_link(struct link_request *request) {
  size_t kept = 0;
  FOR_EACH (assignment, request->settings)
    if (is_harmless(*assignment))
      request->settings.at[kept++] = *assignment;
  request->settings.count = kept;
  request->metered = false; // The client's jobserver counts its own cores.
  request->wants_contents = true;
}

static const struct schema *request_schema(uint32_t type) {
  switch (type) {
  case MESSAGE_SCAN:
    return &input_schema;
  case MESSAGE_LINK:
    return &link_request_schema;
  case MESSAGE_BLOB:
    return &blob_schema;
  case MESSAGE_FILES:
    return &files_schema;
  case MESSAGE_REPORT:
    return &link_report_schema;
  default:
    return NULL;
  }
}

static void *decode(const struct schema *schema, const struct frame *frame,
                    struct arena *arena, struct error *err) {
  void *record = arena_alloc(arena, 1, schema->size);
  return record_decode(schema, frame->body, arena, record, err) < 0 ? NULL
                                                                    : record;
}

GBytes *request_filter(const struct frame *frame, struct error *err) {
  if (frame->type == MESSAGE_SLOTS)
    return g_bytes_new(NULL, 0);
  const struct schema *schema = request_schema(frame->type);
  if (!schema) {
    error_format(err, false, "a shared server only scans and links");
    return NULL;
  }
  g_autoptr(arena_t) arena = arena_new();
  void *record = decode(schema, frame, arena, err);
  if (!record)
    return NULL;
  if (has_fingerprint(schema, record)) {
    error_format(err, false, "a shared server takes only SHA-256 digests");
    return NULL;
  }
  if (frame->type == MESSAGE_LINK)
    restrict_link(record);
  // The daemon reads what was checked, not the client's own encoding.
  return frame_encode(frame->type, schema, record);
}
