#include "daemon/farm/reapi/cas.h"

#include "common/base/io.h"
#include "common/base/limits.h"

#include <inttypes.h>
#include <stdatomic.h>

#define CAS REAPI_SERVICE "ContentAddressableStorage/"
#define BYTE_STREAM "/google.bytestream.ByteStream/"

enum {
  // Well under gRPC's usual limit, which holds whatever a server advertises.
  MESSAGE_BYTES = 1 << 20,
  DIGEST_OVERHEAD_BYTES = 100,
  DIGESTS_PER_QUESTION = MESSAGE_BYTES / DIGEST_OVERHEAD_BYTES,
  REMEMBERED_LIMIT = 1 << 18,
};

struct cas {
  char *instance;
  atomic_bool needs_slash;   // Even after an empty instance name.
  atomic_bool keeps_uploads; // It has been seen to.
  uint64_t batch_bytes;
  GMutex lock;
  GCond settled;
  GHashTable *present; // Sets of digests.
  GHashTable *claimed; // Some thread is seeing to these.
};

struct content content_of(struct span data) {
  return (struct content){digest_of(data), data.size, data.data};
}

Reapi__Digest *content_digest(const struct content *content,
                              struct arena *arena) {
  Reapi__Digest *digest = arena_alloc(arena, 1, sizeof *digest);
  struct digest_text hex = digest_hex(&content->hash);
  reapi__digest__init(digest);
  digest->hash = arena_text(arena, span_of_text(hex.text));
  digest->size_bytes = (int64_t)content->size;
  return digest;
}

int content_parse(struct rpc_context *rpc, const Reapi__Digest *digest,
                  struct content *out) {
  *out = (struct content){.size = digest ? (uint64_t)digest->size_bytes : 0};
  if (!digest || out->size > LIMIT_BLOB_BYTES ||
      !digest_parse(digest->hash, &out->hash))
    return rpc_fail(rpc, GRPC_STATUS_DATA_LOSS, "it sent a malformed digest");
  return 0;
}

static GHashTable *digest_set_new(void) {
  return g_hash_table_new_full(digest_hash, digest_equal, g_free, NULL);
}

static void digest_set_add(GHashTable *set, const struct digest *digest) {
  g_hash_table_add(set, g_memdup2(digest, sizeof *digest));
}

struct cas *cas_new(const char *instance, int64_t batch_limit_bytes) {
  struct cas *cas = g_new0(struct cas, 1);
  cas->instance = g_strdup(instance);
  cas->needs_slash = *instance != '\0';
  cas->batch_bytes = batch_limit_bytes > 0
                         ? MIN((uint64_t)batch_limit_bytes, MESSAGE_BYTES)
                         : MESSAGE_BYTES;
  g_mutex_init(&cas->lock);
  g_cond_init(&cas->settled);
  cas->present = digest_set_new();
  cas->claimed = digest_set_new();
  return cas;
}

typedef int transfer_fn(struct rpc_context *rpc, char *resource, void *context);

// Makes a ByteStream call. The API leaves an empty instance name out of the
// resource's name, slash and all, but justbuild refuses that form.
static int transfer(struct cas *cas, struct rpc_context *rpc,
                    const char *folder, const struct content *content,
                    transfer_fn *call, void *context) {
  struct digest_text hex = digest_hex(&content->hash);
  char *resource = arena_printf(rpc->arena, "%s/%sblobs/%s/%" PRIu64,
                                cas->instance, folder, hex.text, content->size);
  if (!cas->needs_slash) {
    int rc = call(rpc, resource + 1, context);
    if (rc == 0 || rpc->failure.status != GRPC_STATUS_INVALID_ARGUMENT)
      return rc;
  }
  if (call(rpc, resource, context) < 0)
    return -1;
  cas->needs_slash = true;
  return 0;
}

// Adds to `missing` those of `count` contents that the farm lacks.
static int find_missing(const struct cas *cas, struct rpc_context *rpc,
                        const struct content *contents, size_t count,
                        GHashTable *missing) {
  Reapi__DigestList request = REAPI__DIGEST_LIST__INIT;
  request.instance_name = cas->instance;
  request.digest_function = REAPI__DIGEST_FUNCTION__SHA256;
  request.n_digests = count;
  request.digests = arena_alloc(rpc->arena, count, sizeof(void *));
  for (size_t i = 0; i < count; i++)
    request.digests[i] = content_digest(&contents[i], rpc->arena);
  Reapi__DigestList *response = rpc_call(rpc, CAS "FindMissingBlobs", &request,
                                         &reapi__digest_list__descriptor);
  for (size_t i = 0; response && i < response->n_digests; i++) {
    struct content content;
    if (content_parse(rpc, response->digests[i], &content) < 0)
      return -1;
    digest_set_add(missing, &content.hash);
  }
  return response ? 0 : -1;
}

// The bytes last as long as `arena`.
static int load(struct rpc_context *rpc, const struct content *content,
                struct arena *arena, struct span *data) {
  *data = span_of(content->data, content->size);
  if (content->data || !content->size)
    return 0;
  if (!content->path)
    return rpc_fail(rpc, GRPC_STATUS_NOT_FOUND, "it lost an action's output");
  struct error err;
  GBytes *bytes = io_read_file(content->path, &err);
  if (!bytes)
    return rpc_fail(rpc, GRPC_STATUS_NOT_FOUND, "%s", err.text);
  *data = arena_take(arena, bytes);
  if (data->size != content->size)
    return rpc_fail(rpc, GRPC_STATUS_NOT_FOUND, "%s changed", content->path);
  return 0;
}

static int on_committed(struct rpc_context *rpc, struct span response,
                        void *size) {
  Reapi__WriteResponse *written =
      rpc_unpack(rpc, &reapi__write_response__descriptor, response);
  if (written && (uint64_t)written->committed_size != *(size_t *)size)
    return rpc_fail(rpc, GRPC_STATUS_DATA_LOSS, "it kept part of an upload");
  return written ? 0 : -1;
}

static int write_chunks(struct rpc_context *rpc, char *resource,
                        void *context) {
  g_autoptr(arena_t) arena = arena_new();
  struct span data;
  if (load(rpc, context, arena, &data) < 0)
    return -1;
  LIST(void *) chunks = {0};
  for (size_t offset = 0; offset < data.size; offset += MESSAGE_BYTES) {
    Reapi__WriteRequest *chunk = arena_alloc(arena, 1, sizeof *chunk);
    reapi__write_request__init(chunk);
    chunk->resource_name = resource;
    chunk->write_offset = (int64_t)offset;
    chunk->data.data = (uint8_t *)data.data + offset;
    chunk->data.len = MIN(data.size - offset, MESSAGE_BYTES);
    chunk->finish_write = offset + chunk->data.len == data.size;
    list_push(arena, chunks, chunk);
  }
  return rpc_stream(rpc, BYTE_STREAM "Write", chunks.at, chunks.count,
                    on_committed, &data.size);
}

static int send_stream(struct cas *cas, struct rpc_context *rpc,
                       struct content *content) {
  g_autofree char *uuid = g_uuid_string_random();
  g_autofree char *folder = g_strdup_printf("uploads/%s/", uuid);
  return transfer(cas, rpc, folder, content, write_chunks, content);
}

// Small blobs that will travel in one message.
struct batch {
  struct contents contents;
  uint64_t bytes;
};

static int send_batch(const struct cas *cas, struct rpc_context *rpc,
                      struct batch *batch) {
  g_autoptr(arena_t) arena = arena_new();
  LIST(Reapi__BlobUpdate *) updates = {0};
  FOR_EACH (content, batch->contents.items) {
    struct span data;
    if (load(rpc, content, arena, &data) < 0)
      return -1;
    Reapi__BlobUpdate *update = arena_alloc(arena, 1, sizeof *update);
    reapi__blob_update__init(update);
    update->digest = content_digest(content, arena);
    update->data = (ProtobufCBinaryData){data.size, (uint8_t *)data.data};
    list_push(arena, updates, update);
  }
  *batch = (struct batch){0};
  if (!updates.count)
    return 0;
  Reapi__BatchUpdateBlobsRequest request =
      REAPI__BATCH_UPDATE_BLOBS_REQUEST__INIT;
  request.instance_name = cas->instance;
  request.digest_function = REAPI__DIGEST_FUNCTION__SHA256;
  request.requests = updates.at;
  request.n_requests = updates.count;
  Reapi__BatchUpdateBlobsResponse *response =
      rpc_call(rpc, CAS "BatchUpdateBlobs", &request,
               &reapi__batch_update_blobs_response__descriptor);
  for (size_t i = 0; response && i < response->n_responses; i++)
    if (rpc_check_status(rpc, "an upload", response->responses[i]->status) < 0)
      return -1;
  return response ? 0 : -1;
}

// BuildBuddy accepts the uploads of a read-only key, and stores none.
static int confirm_upload(struct cas *cas, struct rpc_context *rpc,
                          const struct content *sent) {
  if (cas->keeps_uploads || !sent)
    return 0;
  g_autoptr(GHashTable) missing = digest_set_new();
  if (find_missing(cas, rpc, sent, 1, missing) < 0)
    return -1;
  if (g_hash_table_size(missing))
    return rpc_fail(rpc, GRPC_STATUS_PERMISSION_DENIED,
                    "it drops uploads, as it would those of a read-only key");
  cas->keeps_uploads = true;
  return 0;
}

static int send_missing(struct cas *cas, struct rpc_context *rpc,
                        const struct contents *contents) {
  g_autoptr(GHashTable) missing = digest_set_new();
  for (size_t i = 0; i < contents->items.count; i += DIGESTS_PER_QUESTION)
    if (find_missing(cas, rpc, contents->items.at + i,
                     MIN(contents->items.count - i, DIGESTS_PER_QUESTION),
                     missing) < 0)
      return -1;
  struct batch batch = {0};
  const struct content *sent = NULL;
  FOR_EACH (content, contents->items) {
    if (!g_hash_table_contains(missing, &content->hash))
      continue;
    if (content->size)
      sent = content;
    uint64_t bytes = content->size + DIGEST_OVERHEAD_BYTES;
    if (content->size && bytes > cas->batch_bytes) {
      if (send_stream(cas, rpc, content) < 0)
        return -1;
      continue;
    }
    if (batch.bytes + bytes > cas->batch_bytes &&
        send_batch(cas, rpc, &batch) < 0)
      return -1;
    list_push(rpc->arena, batch.contents.items, *content);
    batch.bytes += bytes;
  }
  return send_batch(cas, rpc, &batch) < 0 ? -1 : confirm_upload(cas, rpc, sent);
}

// Claims the contents that nobody has seen to. While there are none of those
// but other threads are busy with some, it waits, as they may fail.
static struct contents claim(struct cas *cas, struct arena *arena,
                             const struct contents *contents) {
  struct contents mine = {0};
  g_mutex_lock(&cas->lock);
  for (;;) {
    bool complete = true;
    FOR_EACH (content, contents->items) {
      if (g_hash_table_contains(cas->present, &content->hash))
        continue;
      complete = false;
      if (!g_hash_table_contains(cas->claimed, &content->hash)) {
        digest_set_add(cas->claimed, &content->hash);
        list_push(arena, mine.items, *content);
      }
    }
    if (complete || mine.items.count)
      break;
    g_cond_wait(&cas->settled, &cas->lock);
  }
  g_mutex_unlock(&cas->lock);
  return mine;
}

static void settle(struct cas *cas, const struct contents *mine, bool sent) {
  g_mutex_lock(&cas->lock);
  if (g_hash_table_size(cas->present) > REMEMBERED_LIMIT)
    g_hash_table_remove_all(cas->present);
  FOR_EACH (content, mine->items) {
    g_hash_table_remove(cas->claimed, &content->hash);
    if (sent)
      digest_set_add(cas->present, &content->hash);
  }
  g_cond_broadcast(&cas->settled);
  g_mutex_unlock(&cas->lock);
}

int cas_upload(struct cas *cas, struct rpc_context *rpc,
               const struct contents *contents) {
  for (;;) {
    struct contents mine = claim(cas, rpc->arena, contents);
    if (!mine.items.count)
      return 0;
    int rc = send_missing(cas, rpc, &mine);
    settle(cas, &mine, rc == 0);
    if (rc < 0)
      return -1;
  }
}

void cas_forget(struct cas *cas, const struct contents *contents) {
  g_mutex_lock(&cas->lock);
  FOR_EACH (content, contents->items)
    g_hash_table_remove(cas->present, &content->hash);
  g_mutex_unlock(&cas->lock);
}

struct download {
  GByteArray *bytes;
  uint64_t size;
};

static int on_chunk(struct rpc_context *rpc, struct span response,
                    void *context) {
  struct download *download = context;
  Reapi__ReadResponse *chunk =
      reapi__read_response__unpack(NULL, response.size, response.data);
  bool fits = chunk && chunk->data.len <= download->size - download->bytes->len;
  if (fits)
    span_append(download->bytes, span_of(chunk->data.data, chunk->data.len));
  reapi__read_response__free_unpacked(chunk, NULL);
  return fits ? 0
              : rpc_fail(rpc, GRPC_STATUS_DATA_LOSS,
                         "it sent a blob that does not match its digest");
}

static int read_chunks(struct rpc_context *rpc, char *resource,
                       void *download) {
  Reapi__ReadRequest request = REAPI__READ_REQUEST__INIT;
  request.resource_name = resource;
  return rpc_stream(rpc, BYTE_STREAM "Read", (void *[]){&request}, 1, on_chunk,
                    download);
}

GBytes *cas_download(struct cas *cas, struct rpc_context *rpc,
                     const struct content *content) {
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  if (transfer(cas, rpc, "", content, read_chunks,
               &(struct download){bytes, content->size}) < 0)
    return NULL;
  struct digest actual = digest_of(span_of_array(bytes));
  if (digest_equal(&actual, &content->hash))
    return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
  rpc_fail(rpc, GRPC_STATUS_DATA_LOSS,
           "it sent a blob that does not match its digest");
  return NULL;
}
