#include "daemon/link/uploads.h"

#include "daemon/link/link.h"
#include "daemon/link/reply.h"

#include "common/base/limits.h"

// A client that is quicker than the disk waits once this many blobs are in
// memory.
enum { MOST_STORING = 16 };

struct waiter {
  background_fn *then;
  void *context;
};

struct upload {
  struct link *link;
  struct digest id;
  GBytes *lz4;
  enum outcome outcome;
  struct error err;
};

void uploads_init(struct uploads *uploads) {
  uploads->blobs = g_hash_table_new(digest_hash, digest_equal);
  uploads->names = g_hash_table_new(g_str_hash, g_str_equal);
}

void uploads_fini(struct uploads *uploads) {
  g_hash_table_unref(uploads->blobs);
  g_hash_table_unref(uploads->names);
}

const struct file *uploads_file(const struct link *link, const char *name) {
  return g_hash_table_lookup(link->uploads.names, name);
}

static void wake_waiters(struct link *link) {
  struct uploads *uploads = &link->uploads;
  while (!uploads->outstanding && uploads->waiters.length && !link->finished) {
    const struct waiter *waiter =
        g_queue_pop_head_link(&uploads->waiters)->data;
    waiter->then(waiter->context);
  }
}

// Asks for whatever is not on its way already.
static void ask(struct link *link, const struct want *want) {
  struct uploads *uploads = &link->uploads;
  struct want fresh = {0};
  FOR_EACH (id, want->blobs)
    if (!g_hash_table_contains(uploads->blobs, id)) {
      list_push(link->arena, fresh.blobs, *id);
      g_hash_table_add(uploads->blobs, &fresh.blobs.at[fresh.blobs.count - 1]);
      link_pin(link, id);
    }
  FOR_EACH (name, want->names)
    if (!g_hash_table_contains(uploads->names, *name)) {
      char *copy = arena_text(link->arena, span_of_text(*name));
      list_push(link->arena, fresh.names, copy);
      g_hash_table_insert(uploads->names, copy, NULL);
    }
  uploads->outstanding += fresh.blobs.count + fresh.names.count;
  if (g_hash_table_size(uploads->names) > LIMIT_FILES)
    link_fail(link, OUTCOME_FAILED, "the link reads more than %zu files",
              LIMIT_FILES);
  else if (fresh.blobs.count || fresh.names.count)
    link_send(link, MESSAGE_WANT, &want_schema, &fresh);
}

void uploads_fetch(struct link *link, const struct want *want,
                   background_fn *then, void *context) {
  struct waiter *waiter = arena_alloc(link->arena, 1, sizeof *waiter);
  GList *node = arena_alloc(link->arena, 1, sizeof *node);
  *waiter = (struct waiter){then, context};
  node->data = waiter;
  g_queue_push_tail_link(&link->uploads.waiters, node);
  ask(link, want);
  wake_waiters(link);
}

static const char *name_of(const struct link *link, const struct digest *id) {
  FOR_EACH (input, link->request.inputs)
    if (digest_equal(&input->id, id))
      return input->name;
  FOR_EACH (file, link->request.option_files)
    if (digest_equal(&file->id, id))
      return file->name;
  FOR_EACH (file, link->uploads.files)
    if (digest_equal(&file->id, id))
      return file->name;
  return "an input";
}

static enum outcome keep_blob(struct store *store, const struct digest *id,
                              struct span lz4, struct error *err) {
  auto_entry entry = {0};
  if (store_get(store, ENTRY_BLOB, id, &entry))
    return OUTCOME_OK; // Links that start together send the same inputs.
  g_autoptr(GBytes) data = blob_decompress(lz4, err);
  if (!data)
    return OUTCOME_FAILED;
  if (!digest_matches(id, span_of_bytes(data))) {
    error_format(err, false, "it changed during the link");
    return OUTCOME_FAILED;
  }
  return store_put(store, ENTRY_BLOB, id, span_of_bytes(data), span_of(NULL, 0),
                   err) < 0
             ? OUTCOME_UNAVAILABLE
             : OUTCOME_OK;
}

static void store_upload(void *context) {
  struct upload *upload = context;
  upload->outcome = keep_blob(&upload->link->services->store, &upload->id,
                              span_of_bytes(upload->lz4), &upload->err);
}

static void pace_client(const struct link *link) {
  if (link->client)
    channel_set_paused(link->client, link->uploads.storing >= MOST_STORING);
}

static void on_stored(void *context) {
  g_autofree struct upload *upload = context;
  struct link *link = upload->link;
  g_bytes_unref(upload->lz4);
  if (upload->outcome != OUTCOME_OK)
    link_fail(link, upload->outcome, "%s: %s", name_of(link, &upload->id),
              upload->err.text);
  link->uploads.storing--;
  pace_client(link);
  link->uploads.outstanding--;
  wake_waiters(link);
}

static int receive_blob(struct link *link, struct span body,
                        struct error *err) {
  struct blob blob;
  if (record_decode(&blob_schema, body, link->arena, &blob, err) < 0)
    return -1;
  if (!g_hash_table_remove(link->uploads.blobs, &blob.id))
    return error_set(err, "a blob came that was not asked for");
  struct upload *upload = g_new(struct upload, 1);
  upload->link = link;
  upload->id = blob.id;
  upload->lz4 = g_bytes_new(blob.lz4.data, blob.lz4.size);
  link_background(link, store_upload, on_stored, upload);
  link->uploads.storing++;
  pace_client(link);
  return 0;
}

static int receive_files(struct link *link, struct span body,
                         struct error *err) {
  struct uploads *uploads = &link->uploads;
  struct files answer;
  struct want contents = {0};
  if (record_decode(&files_schema, body, link->arena, &answer, err) < 0)
    return -1;
  FOR_EACH (file, answer.files) {
    if (!g_hash_table_contains(uploads->names, file->name) ||
        uploads_file(link, file->name))
      return error_set(err, "a file came that was not asked for");
    g_hash_table_insert(uploads->names, (char *)file->name, file);
    list_push(link->arena, uploads->files, *file);
    uploads->outstanding--;
    if (!digest_is_set(&file->id))
      continue;
    link_pin(link, &file->id);
    if (!store_has(&link->services->store, ENTRY_BLOB, &file->id))
      list_push(link->arena, contents.blobs, file->id);
  }
  ask(link, &contents);
  wake_waiters(link);
  return 0;
}

int uploads_receive(struct link *link, const struct frame *frame,
                    struct error *err) {
  return frame->type == MESSAGE_BLOB ? receive_blob(link, frame->body, err)
                                     : receive_files(link, frame->body, err);
}
