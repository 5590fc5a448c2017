#include "daemon/farm/offload/agent.h"

#include "daemon/loop/child.h"
#include "proto/base/io.h"
#include "proto/base/limits.h"
#include "proto/base/place.h"

#include <sys/socket.h>

enum { IDLE_LIMIT_MS = 5 * 60 * 1000 };

// Counted: its process, its channel and its timer each hold it until closed.
struct agent {
  struct agents *agents;
  GBytes *settings; // Encoded.
  uv_process_t process;
  struct channel *channel; // NULL once the process is gone.
  uv_timer_t timer;
  uint32_t users;
  uint64_t last_ticket;
  GHashTable *waiters; // By ticket.
};

struct waiter {
  uint64_t ticket;
  agent_reply_fn *on_reply;
  void *context;
};

static void agent_clear(void *data) {
  struct agent *agent = data;
  g_bytes_unref(agent->settings);
  g_hash_table_unref(agent->waiters);
}

static void on_handle_closed(uv_handle_t *handle) {
  g_rc_box_release_full(handle->data, agent_clear);
}

static void on_process_exit(uv_process_t *process, int64_t status G_GNUC_UNUSED,
                            int signal G_GNUC_UNUSED) {
  uv_close((uv_handle_t *)process, on_handle_closed);
}

// Later links get another process, which reads its certificates and meets the
// server anew.
static void retire(struct agent *agent) {
  g_queue_remove(&agent->agents->all, agent);
  if (agent->users || uv_is_closing((uv_handle_t *)&agent->timer))
    return;
  uv_close((uv_handle_t *)&agent->timer, on_handle_closed);
  if (agent->channel)
    channel_close(agent->channel);
}

static void deliver(struct agent *agent, const struct farm_reply *reply) {
  const struct waiter *found =
      g_hash_table_lookup(agent->waiters, &reply->ticket);
  if (!found)
    return;
  struct waiter waiter = *found;
  if (reply->answer != FARM_STARTED)
    g_hash_table_remove(agent->waiters, &reply->ticket);
  if (reply->answer == FARM_DOWN)
    retire(agent);
  waiter.on_reply(waiter.context, reply);
}

static void fail_waiters(struct agent *agent) {
  // A callback may cancel other requests, so take one at a time.
  GHashTableIter each;
  struct waiter *waiter = NULL;
  while (g_hash_table_iter_init(&each, agent->waiters),
         g_hash_table_iter_next(&each, (void **)&waiter, NULL))
    deliver(agent, &(struct farm_reply){waiter->ticket, FARM_DOWN,
                                        INSTALL_FARM " is not running"});
}

static void on_timer(uv_timer_t *timer) {
  struct agent *agent = timer->data;
  fail_waiters(agent);
  retire(agent);
}

static void on_frame(void *owner, const struct frame *frame) {
  g_autoptr(arena_t) arena = arena_new();
  struct farm_reply reply;
  struct error err;
  if (record_decode(&farm_reply_schema, frame->body, arena, &reply, &err) == 0)
    deliver(owner, &reply);
}

static void on_channel_closed(void *owner) {
  struct agent *agent = owner;
  agent->channel = NULL;
  fail_waiters(agent);
  retire(agent);
  g_rc_box_release_full(agent, agent_clear);
}

static void start(struct agent *agent, const struct farm_settings *settings) {
  static const struct channel_events events = {on_frame, on_channel_closed};
  const struct agents *agents = agent->agents;
  int pair[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
    return;
  auto_fd ours = pair[0];
  auto_fd theirs = pair[1];
  g_autofree char *path = install_path(INSTALL_FARM);
  g_autofree char *dir = g_path_get_dirname(agents->store->place.path);
  int fds[] = {-1, -1, -1, [FARM_SOCKET_FD] = theirs,
               [FARM_WORKER_FD] = agents->program->fd};
  agent->process.data = g_rc_box_acquire(agent);
  if (child_spawn(agents->loop, &agent->process, path,
                  (char *[]){path, dir, NULL}, fds, G_N_ELEMENTS(fds),
                  on_process_exit) < 0) {
    uv_close((uv_handle_t *)&agent->process, on_handle_closed);
    return;
  }
  agent->channel =
      channel_open(agents->loop, g_steal_fd(&ours), LIMIT_FRAME_BYTES, &events,
                   g_rc_box_acquire(agent));
  channel_send(agent->channel, FARM_SETTINGS, &farm_settings_schema, settings);
}

static struct farm_settings select_settings(const struct settings *settings) {
  static const enum setting shared[] = {
      SETTING_REMOTE,         SETTING_REMOTE_INSTANCE, SETTING_REMOTE_PLATFORM,
      SETTING_REMOTE_HEADERS, SETTING_REMOTE_CA,       SETTING_REMOTE_CERT,
      SETTING_REMOTE_KEY,     SETTING_REMOTE_TIMEOUT};
  struct farm_settings selected = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
    list_push(settings->arena, selected.assignments,
              arena_printf(settings->arena, "%s=%s",
                           setting_table[shared[i]].name,
                           settings->of[shared[i]].text));
  return selected;
}

struct agent *agent_acquire(struct agents *agents,
                            const struct settings *settings) {
  struct farm_settings selected = select_settings(settings);
  g_autoptr(GBytes) encoded = record_encode(&farm_settings_schema, &selected);
  for (GList *each = agents->all.head; each; each = each->next) {
    struct agent *agent = each->data;
    if (g_bytes_equal(agent->settings, encoded)) {
      agent->users++;
      uv_timer_stop(&agent->timer);
      return agent;
    }
  }
  struct agent *agent = g_rc_box_new0(struct agent);
  agent->agents = agents;
  agent->settings = g_steal_pointer(&encoded);
  agent->users = 1;
  agent->waiters =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  uv_timer_init(agents->loop, &agent->timer);
  agent->timer.data = agent;
  start(agent, &selected);
  if (agent->channel)
    g_queue_push_tail(&agents->all, agent);
  return agent;
}

void agent_release(struct agent *agent) {
  if (--agent->users)
    return;
  if (g_queue_find(&agent->agents->all, agent))
    uv_timer_start(&agent->timer, on_timer, IDLE_LIMIT_MS, 0);
  else
    retire(agent);
}

void agents_close(struct agents *agents) {
  while (agents->all.length)
    retire(agents->all.head->data);
}

uint64_t agent_ask(struct agent *agent, struct farm_request request,
                   agent_reply_fn *on_reply, void *context) {
  request.ticket = ++agent->last_ticket;
  struct waiter waiter = {request.ticket, on_reply, context};
  g_hash_table_add(agent->waiters, g_memdup2(&waiter, sizeof waiter));
  if (agent->channel)
    channel_send(agent->channel, FARM_REQUEST, &farm_request_schema, &request);
  else
    uv_timer_start(&agent->timer, on_timer, 0, 0);
  return request.ticket;
}

void agent_cancel(struct agent *agent, uint64_t ticket) {
  if (g_hash_table_remove(agent->waiters, &ticket) && agent->channel)
    channel_send(agent->channel, FARM_REQUEST, &farm_request_schema,
                 &(struct farm_request){ticket, FARM_CANCEL});
}
