#include "client/lib/blobs.h"

#include "common/wire/frame.h"

enum { STATE_WAITING, STATE_HASHING, STATE_HASHED };

// Below these, starting the thread and waking it cost more than they save.
enum { THREAD_AFTER_BYTES = 2 << 20, BATCH_BYTES = 512 << 10 };

struct blobs {
  bool use_sha256;
  GHashTable *offered;   // Contents by id.
  GAsyncQueue *queue;    // Of batches; `blobs` itself ends the thread.
  struct content *batch; // A chain that is not yet queued.
  size_t batch_bytes;
  size_t queued_bytes;
  GThread *thread;
  GMutex mutex;
  GCond hashed;
  bool is_awaited; // A signal is a system call even if nobody waits.
};

struct blobs *blobs_new(bool use_sha256) {
  struct blobs *blobs = g_new0(struct blobs, 1);
  blobs->use_sha256 = use_sha256;
  blobs->offered = g_hash_table_new(digest_hash, digest_equal);
  blobs->queue = g_async_queue_new();
  g_mutex_init(&blobs->mutex);
  g_cond_init(&blobs->hashed);
  return blobs;
}

void blobs_free(struct blobs *blobs) {
  if (!blobs)
    return;
  if (blobs->thread) {
    g_async_queue_push_front(blobs->queue, blobs);
    g_thread_join(blobs->thread);
  }
  g_async_queue_unref(blobs->queue);
  g_hash_table_unref(blobs->offered);
  g_mutex_clear(&blobs->mutex);
  g_cond_clear(&blobs->hashed);
  g_free(blobs);
}

void blobs_help(struct blobs *blobs, struct content *content) {
  if (!g_atomic_int_compare_and_exchange(&content->state, STATE_WAITING,
                                         STATE_HASHING))
    return;
  content->id = blobs->use_sha256 ? digest_of(content->data)
                                  : digest_fingerprint(content->data);
  g_mutex_lock(&blobs->mutex);
  g_atomic_int_set(&content->state, STATE_HASHED);
  if (blobs->is_awaited)
    g_cond_signal(&blobs->hashed);
  g_mutex_unlock(&blobs->mutex);
}

static void *hash_in_background(void *context) {
  struct blobs *blobs = context;
  for (void *next = NULL; (next = g_async_queue_pop(blobs->queue)) != blobs;)
    for (struct content *content = next; content; content = content->next)
      blobs_help(blobs, content);
  return NULL;
}

void blobs_prepare(struct blobs *blobs, struct content *content) {
  content->next = blobs->batch;
  blobs->batch = content;
  blobs->batch_bytes += content->data.size;
  if (blobs->batch_bytes < BATCH_BYTES)
    return;
  g_async_queue_push(blobs->queue, g_steal_pointer(&blobs->batch));
  blobs->queued_bytes += blobs->batch_bytes;
  blobs->batch_bytes = 0;
  // If no thread can be had, blobs_offer does all the work.
  if (!blobs->thread && blobs->queued_bytes > THREAD_AFTER_BYTES)
    blobs->thread = g_thread_try_new("ltod", hash_in_background, blobs, NULL);
}

struct digest blobs_offer(struct blobs *blobs, struct content *content) {
  blobs_help(blobs, content);
  g_mutex_lock(&blobs->mutex);
  while (
      (blobs->is_awaited = g_atomic_int_get(&content->state) != STATE_HASHED))
    g_cond_wait(&blobs->hashed, &blobs->mutex);
  g_mutex_unlock(&blobs->mutex);
  g_hash_table_insert(blobs->offered, &content->id, content);
  return content->id;
}

GBytes *blobs_pack(struct blobs *blobs, const struct digest *id,
                   struct error *err) {
  const struct content *content = g_hash_table_lookup(blobs->offered, id);
  if (!content) {
    error_format(err, false, "the daemon asks for unknown content %s",
                 digest_hex(id).text);
    return NULL;
  }
  // Only a private copy is sure to stay as it was when it was checked.
  g_autoptr(GBytes) copy = g_bytes_new(content->data.data, content->data.size);
  if (!digest_matches(id, span_of_bytes(copy))) {
    error_format(err, false, "%s changed during the link", content->name);
    return NULL;
  }
  return blob_compress(span_of_bytes(copy));
}
