#include "daemon/remote/guard.h"

#include "proto/base/io.h"
#include "proto/base/limits.h"
#include "proto/base/settings.h"
#include "proto/output.h"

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

GBytes *guard_request(const struct frame *frame, struct error *err) {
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

static int attach_objects(struct done *done, struct arena *arena,
                          struct error *err) {
  size_t total_bytes = 0;
  FOR_EACH (object, done->objects) {
    g_autoptr(GBytes) file = io_read_file(object->path, err);
    if (!file || g_bytes_get_size(file) < object->size)
      return error_set(err, "the server has lost an object");
    object->path = NULL;
    object->lz4 = arena_take(
        arena,
        blob_compress(span_of(g_bytes_get_data(file, NULL), object->size)));
    total_bytes += object->lz4.size;
    if (total_bytes > LIMIT_BLOB_BYTES)
      return error_set(err, "the compressed objects are over %zu MiB in all",
                       LIMIT_BLOB_BYTES >> 20);
  }
  return 0;
}

static GBytes *with_objects(const struct frame *frame, struct error *err) {
  g_autoptr(arena_t) arena = arena_new();
  struct done *done = decode(&done_schema, frame, arena, err);
  if (!done || attach_objects(done, arena, err) < 0)
    return NULL;
  return frame_encode(MESSAGE_DONE, &done_schema, done);
}

static GBytes *with_contents(const struct frame *frame, struct error *err) {
  g_autoptr(arena_t) arena = arena_new();
  const struct output *output = decode(&output_schema, frame, arena, err);
  g_autoptr(GBytes) data = output ? output_read(output, err) : NULL;
  if (!data)
    return NULL;
  g_autoptr(GBytes) lz4 = blob_compress(span_of_bytes(data));
  return frame_encode(MESSAGE_OUTPUT, &output_schema,
                      &(struct output){output->name, span_of_bytes(lz4)});
}

GBytes *guard_reply(const struct frame *frame) {
  if (frame->type != MESSAGE_DONE && frame->type != MESSAGE_OUTPUT)
    return g_bytes_new(frame->body.data - FRAME_HEADER_BYTES,
                       frame->body.size + FRAME_HEADER_BYTES);
  struct error err;
  GBytes *reply = frame->type == MESSAGE_DONE ? with_objects(frame, &err)
                                              : with_contents(frame, &err);
  return reply
             ?: frame_encode(MESSAGE_DONE, &done_schema,
                             &(struct done){OUTCOME_UNAVAILABLE, err.text});
}
