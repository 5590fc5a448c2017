#include "daemon/farm/farm_client.h"

#include "common/base/io.h"
#include "common/base/limits.h"
#include "common/settings/install.h"
#include "daemon/loop/channel.h"
#include "daemon/loop/child.h"

#include <sys/socket.h>

enum { IDLE_LIMIT_MS = 5 * 60 * 1000 };

// Counted: its process, its channel and its timer each hold it until closed.
struct farm_client {
  struct farm_clients *clients;
  GBytes *settings; // Encoded.
  uv_process_t process;
  struct channel *channel; // NULL once the process is gone.
  uv_timer_t timer;
  uint32_t users;
  uint64_t last_id;
  GHashTable *waiters; // By id.
};

struct waiter {
  uint64_t id;
  farm_client_reply_fn *on_reply;
  void *context;
};

static void farm_client_clear(void *data) {
  struct farm_client *client = data;
  g_bytes_unref(client->settings);
  g_hash_table_unref(client->waiters);
}

static void on_handle_closed(uv_handle_t *handle) {
  g_rc_box_release_full(handle->data, farm_client_clear);
}

static void on_process_exit(uv_process_t *process, int64_t status G_GNUC_UNUSED,
                            int signal G_GNUC_UNUSED) {
  uv_close((uv_handle_t *)process, on_handle_closed);
}

// Later links get another process, which reads its certificates and asks for
// the capabilities anew.
static void retire(struct farm_client *client) {
  g_queue_remove(&client->clients->all, client);
  if (client->users || uv_is_closing((uv_handle_t *)&client->timer))
    return;
  uv_close((uv_handle_t *)&client->timer, on_handle_closed);
  if (client->channel)
    channel_close(client->channel);
}

static void deliver(struct farm_client *client,
                    const struct farm_reply *reply) {
  const struct waiter *found = g_hash_table_lookup(client->waiters, &reply->id);
  if (!found)
    return;
  struct waiter waiter = *found;
  if (reply->answer != FARM_STARTED)
    g_hash_table_remove(client->waiters, &reply->id);
  if (reply->answer == FARM_DOWN)
    retire(client);
  waiter.on_reply(waiter.context, reply);
}

static void fail_waiters(struct farm_client *client) {
  // A callback may cancel other requests, so take one at a time.
  GHashTableIter each;
  struct waiter *waiter = NULL;
  while (g_hash_table_iter_init(&each, client->waiters),
         g_hash_table_iter_next(&each, (void **)&waiter, NULL))
    deliver(client, &(struct farm_reply){waiter->id, FARM_DOWN,
                                         INSTALL_FARM " is not running"});
}

static void on_timer(uv_timer_t *timer) {
  struct farm_client *client = timer->data;
  fail_waiters(client);
  retire(client);
}

static void on_frame(void *owner, const struct frame *frame) {
  g_autoptr(arena_t) arena = arena_new();
  struct farm_reply reply;
  struct error err;
  if (record_decode(&farm_reply_schema, frame->body, arena, &reply, &err) == 0)
    deliver(owner, &reply);
}

static void on_channel_closed(void *owner) {
  struct farm_client *client = owner;
  client->channel = NULL;
  fail_waiters(client);
  retire(client);
  g_rc_box_release_full(client, farm_client_clear);
}

static void start(struct farm_client *client,
                  const struct farm_settings *settings) {
  static const struct channel_events events = {on_frame, on_channel_closed};
  const struct farm_clients *clients = client->clients;
  int pair[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
    return;
  auto_fd ours = pair[0];
  auto_fd theirs = pair[1];
  g_autofree char *path = install_path(INSTALL_FARM);
  g_autofree char *dir = g_path_get_dirname(clients->store->dir.path);
  int fds[] = {-1, -1, -1, [FARM_SOCKET_FD] = theirs,
               [FARM_WORKER_FD] = clients->worker_fd};
  client->process.data = g_rc_box_acquire(client);
  if (child_spawn(clients->loop, &client->process, path,
                  (char *[]){path, dir, NULL}, fds, G_N_ELEMENTS(fds),
                  on_process_exit) < 0) {
    uv_close((uv_handle_t *)&client->process, on_handle_closed);
    return;
  }
  client->channel =
      channel_open(clients->loop, g_steal_fd(&ours), LIMIT_FRAME_BYTES, &events,
                   g_rc_box_acquire(client));
  channel_send(client->channel, FARM_SETTINGS, &farm_settings_schema, settings);
}

static struct farm_settings select_settings(const struct settings *settings) {
  static const enum setting shared[] = {SETTING_REMOTE,
                                        SETTING_REMOTE_INSTANCE,
                                        SETTING_REMOTE_PLATFORM,
                                        SETTING_REMOTE_HEADERS,
                                        SETTING_REMOTE_CA,
                                        SETTING_REMOTE_CERT,
                                        SETTING_REMOTE_KEY,
                                        SETTING_REMOTE_TIMEOUT,
                                        SETTING_REMOTE_ACTION_TIMEOUT};
  struct farm_settings selected = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
    list_push(settings->arena, selected.assignments,
              arena_printf(settings->arena, "%s=%s",
                           setting_table[shared[i]].name,
                           settings->of[shared[i]].text));
  return selected;
}

struct farm_client *farm_client_acquire(struct farm_clients *clients,
                                        const struct settings *settings) {
  struct farm_settings selected = select_settings(settings);
  g_autoptr(GBytes) encoded = record_encode(&farm_settings_schema, &selected);
  for (GList *each = clients->all.head; each; each = each->next) {
    struct farm_client *client = each->data;
    if (g_bytes_equal(client->settings, encoded)) {
      client->users++;
      uv_timer_stop(&client->timer);
      return client;
    }
  }
  struct farm_client *client = g_rc_box_new0(struct farm_client);
  client->clients = clients;
  client->settings = g_steal_pointer(&encoded);
  client->users = 1;
  client->waiters =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  uv_timer_init(clients->loop, &client->timer);
  client->timer.data = client;
  start(client, &selected);
  if (client->channel)
    g_queue_push_tail(&clients->all, client);
  return client;
}

void farm_client_release(struct farm_client *client) {
  if (--client->users)
    return;
  if (g_queue_find(&client->clients->all, client))
    uv_timer_start(&client->timer, on_timer, IDLE_LIMIT_MS, 0);
  else
    retire(client);
}

void farm_clients_close(struct farm_clients *clients) {
  while (clients->all.length)
    retire(clients->all.head->data);
}

uint64_t farm_client_send(struct farm_client *client,
                          struct farm_request request,
                          farm_client_reply_fn *on_reply, void *context) {
  request.id = ++client->last_id;
  struct waiter waiter = {request.id, on_reply, context};
  g_hash_table_add(client->waiters, g_memdup2(&waiter, sizeof waiter));
  if (client->channel)
    channel_send(client->channel, FARM_REQUEST, &farm_request_schema, &request);
  else
    uv_timer_start(&client->timer, on_timer, 0, 0);
  return request.id;
}

void farm_client_cancel(struct farm_client *client, uint64_t id) {
  if (g_hash_table_remove(client->waiters, &id) && client->channel)
    channel_send(client->channel, FARM_REQUEST, &farm_request_schema,
                 &(struct farm_request){id, FARM_CANCEL});
}
