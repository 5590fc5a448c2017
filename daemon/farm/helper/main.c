// ltod-farm DIR: the daemon's client for one farm. Each request gets a thread,
// which spends its time waiting for the network.
#include "daemon/farm/helper/request.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

// The daemon bounds executions, and these threads bound all other requests.
enum { CACHE_THREADS = 64 };

enum { SHUTDOWN_GRACE_US = 2 * G_USEC_PER_SEC };

// Where requests are taken in and answered.
struct dispatcher {
  struct farm farm;
  bool usable;
  struct error problem; // Unless it is usable.
  GThreadPool *executions;
  GThreadPool *cache_calls;
  GMutex lock; // For the rest.
  GHashTable *by_id;
  GCond on_served;
};

struct pending {
  struct rpc_context rpc;
  struct farm_request request;
};

static void send_reply(const struct farm_reply *reply) {
  static GMutex sending;
  struct error ignored; // The daemon has gone, and the main thread will see it.
  g_mutex_lock(&sending);
  frame_send(FARM_SOCKET_FD, FARM_REPLY, &farm_reply_schema, reply, &ignored);
  g_mutex_unlock(&sending);
}

static void serve_request(void *data, void *context) {
  struct dispatcher *dispatcher = context;
  struct pending *pending = data;
  uint64_t id = pending->request.id;
  if (!dispatcher->usable)
    send_reply(&(struct farm_reply){id, FARM_DOWN, dispatcher->problem.text});
  else if (!rpc_is_cancelled(&pending->rpc))
    request_serve(&dispatcher->farm, &pending->rpc, &pending->request,
                  send_reply);
  g_mutex_lock(&dispatcher->lock);
  g_hash_table_remove(dispatcher->by_id, &id);
  g_cond_signal(&dispatcher->on_served);
  g_mutex_unlock(&dispatcher->lock);
  rpc_context_fini(&pending->rpc);
  g_free(pending);
}

static void accept_request(struct dispatcher *dispatcher,
                           const struct farm_request *request) {
  g_mutex_lock(&dispatcher->lock);
  struct pending *pending =
      g_hash_table_lookup(dispatcher->by_id, &request->id);
  if (request->verb != FARM_CANCEL) {
    pending = g_new(struct pending, 1);
    rpc_context_init(&pending->rpc, &dispatcher->farm.connection);
    record_copy(&farm_request_schema, request, pending->rpc.arena,
                &pending->request);
    g_hash_table_insert(dispatcher->by_id, &pending->request.id, pending);
    g_thread_pool_push(request->verb == FARM_EXECUTE ? dispatcher->executions
                                                     : dispatcher->cache_calls,
                       pending, NULL);
  } else if (pending) {
    rpc_cancel(&pending->rpc);
  }
  g_mutex_unlock(&dispatcher->lock);
}

// The daemon has gone, perhaps killed. Its actions get a moment to be
// cancelled.
static G_NORETURN void shut_down(struct dispatcher *dispatcher) {
  int64_t until_us = g_get_monotonic_time() + SHUTDOWN_GRACE_US;
  GHashTableIter each;
  struct pending *pending = NULL;
  g_mutex_lock(&dispatcher->lock);
  g_hash_table_iter_init(&each, dispatcher->by_id);
  while (g_hash_table_iter_next(&each, NULL, (void **)&pending))
    rpc_cancel(&pending->rpc);
  while (
      g_hash_table_size(dispatcher->by_id) &&
      g_cond_wait_until(&dispatcher->on_served, &dispatcher->lock, until_us)) {
  }
  _exit(EXIT_SUCCESS); // Other threads may be in the middle of calls.
}

static int receive(const struct schema *schema, struct arena *arena,
                   void *record, struct error *err) {
  struct frame frame;
  if (frame_receive(FARM_SOCKET_FD, arena, &frame, err) < 0)
    return -1;
  return record_decode(schema, frame.body, arena, record, err);
}

// What it makes lasts as long as the process.
static int set_up(struct farm *farm, const char *dir, struct error *err) {
  static struct settings settings;
  struct farm_settings sent;
  settings_init(&settings, arena_new());
  if (receive(&farm_settings_schema, settings.arena, &sent, err) < 0)
    return -1;
  FOR_EACH (assignment, sent.assignments)
    if (settings_import(&settings, *assignment, err) < 0)
      return -1;
  g_autofree char *worker = g_strdup_printf("/proc/self/fd/%d", FARM_WORKER_FD);
  blob_index_init(&farm->blobs, &farm->store);
  if (store_open(&farm->store, dir, err) < 0 ||
      connection_init(&farm->connection, &settings, err) < 0 ||
      tool_init(&farm->tool, worker, settings.arena, err) < 0)
    return -1;
  return endpoint_init(&farm->endpoint, &farm->connection, &settings, err);
}

int main(int argc, char **argv) {
  if (argc != 2) {
    g_printerr("ltod-farm is started by the ltod daemon\n");
    return EXIT_FAILURE;
  }
  (void)signal(SIGPIPE, SIG_IGN);
  static struct dispatcher dispatcher;
  dispatcher.usable =
      set_up(&dispatcher.farm, argv[1], &dispatcher.problem) == 0;
  dispatcher.by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
  dispatcher.executions =
      g_thread_pool_new(serve_request, &dispatcher, -1, false, NULL);
  dispatcher.cache_calls =
      g_thread_pool_new(serve_request, &dispatcher, CACHE_THREADS, false, NULL);
  g_thread_pool_set_max_unused_threads(CACHE_THREADS);
  for (;;) {
    g_autoptr(arena_t) arena = arena_new();
    struct farm_request request;
    struct error err;
    if (receive(&farm_request_schema, arena, &request, &err) < 0)
      shut_down(&dispatcher);
    accept_request(&dispatcher, &request);
  }
}
