// One client's connection: its greeting, then its requests in turn.
#include "daemon/server/server.h"

#include "common/base/limits.h"
#include "daemon/link/reply.h"
#include "daemon/sched/process_limits.h"

struct conn {
  struct server *server;
  struct channel *channel; // NULL once it has closed.
  char *peer;              // NULL until the greeting.
  GSList *links;           // The newest first. All keep their objects pinned.
  pid_t pid;
  bool querying;
};

static void conn_clear(void *data) {
  g_free(((struct conn *)data)->peer);
}

static void on_closed(void *owner) {
  struct conn *conn = owner;
  struct server *server = conn->server;
  conn->channel = NULL;
  if (conn->links)
    server->last_busy_us = g_get_monotonic_time();
  for (GSList *each = conn->links; each; each = each->next)
    link_release(each->data);
  g_slist_free(conn->links);
  g_queue_remove(&server->conns, conn);
  g_rc_box_release_full(conn, conn_clear);
  server_on_conn_closed(server);
}

// An upgrade of the system's math library changes the identity of new workers.
static bool is_outdated(const struct server *server,
                        const struct digest *installation) {
  const struct worker_program *program = &server->services.program;
  struct digest identity;
  struct error ignored; // Workers report it when they start.
  return !digest_equal(installation, &server->installation) ||
         (job_worker_identity(program->fd, &identity, &ignored) == 0 &&
          !digest_equal(&identity, &program->identity));
}

// Why the client should start a daemon of its own in our place, or NULL.
static const char *reason_to_retire(const struct conn *conn,
                                    const struct hello *hello) {
  const struct server *server = conn->server;
  struct process_limits ours;
  struct process_limits theirs;
  if (!digest_is_set(&hello->installation))
    return NULL;
  if (is_outdated(server, &hello->installation))
    return "the daemon belongs to another installation of ltod";
  if (server->is_for_link && hello->wants_lasting)
    return "the daemon was started by a link";
  if (server->is_for_link && process_limits_read(conn->pid, &theirs) &&
      process_limits_read(uv_os_getpid(), &ours) &&
      process_limits_hinder(&ours, &theirs))
    return "the daemon has the limits of the link that started it";
  return NULL;
}

static int greet(struct conn *conn, const struct frame *frame,
                 struct error *err) {
  struct server *server = conn->server;
  g_autoptr(arena_t) arena = arena_new();
  struct hello hello;
  if (frame->type != MESSAGE_HELLO ||
      record_decode(&hello_schema, frame->body, arena, &hello, err) < 0)
    return -1;
  struct welcome welcome = {.pid = (uint32_t)uv_os_getpid(),
                            .producer = LTOD_LLVM_VERSION};
  welcome.refusal = reason_to_retire(conn, &hello);
  if (welcome.refusal) {
    welcome.retiring = true;
    server_retire(server);
  } else if (frame->version != FRAME_VERSION) {
    welcome.refusal = "the daemon speaks another version of the protocol";
  }
  channel_send(conn->channel, MESSAGE_WELCOME, &welcome_schema, &welcome);
  conn->peer = g_strdup(hello.peer);
  channel_set_limit(conn->channel, LIMIT_FRAME_BYTES);
  return welcome.refusal ? -1 : 0;
}

static struct link *current_link(const struct conn *conn) {
  return conn->links ? conn->links->data : NULL;
}

static int start_link(struct conn *conn, const struct frame *frame) {
  struct link *last = current_link(conn);
  if (last && !last->finished)
    return -1;
  // Nothing of a scan is read after its reply.
  if (last && last->is_scan) {
    conn->links = g_slist_remove(conn->links, last);
    link_release(last);
  }
  conn->links = g_slist_prepend(
      conn->links,
      link_start(&conn->server->services, conn->channel, conn->peer, frame));
  return 0;
}

static int take_report(struct conn *conn, const struct frame *frame) {
  struct link *last = current_link(conn);
  if (last && last->is_scan)
    last = NULL;
  struct link *link = link_report(last, &conn->server->services, frame);
  if (link && !last)
    conn->links = g_slist_prepend(conn->links, link);
  return link ? 0 : -1;
}

static void on_answered(void *context) {
  struct conn *conn = context;
  conn->querying = false;
  g_rc_box_release_full(conn, conn_clear);
}

static int start_query(struct conn *conn, const struct frame *frame,
                       struct error *err) {
  g_autoptr(arena_t) arena = arena_new();
  struct query query;
  if (conn->querying ||
      record_decode(&query_schema, frame->body, arena, &query, err) < 0)
    return -1;
  conn->querying = true;
  query_answer(conn->server, &conn->channel, &query, on_answered,
               g_rc_box_acquire(conn));
  return 0;
}

static int dispatch(struct conn *conn, const struct frame *frame,
                    struct error *err) {
  if (!conn->peer)
    return greet(conn, frame, err);
  switch (frame->type) {
  case MESSAGE_LINK:
  case MESSAGE_SCAN:
    return start_link(conn, frame);
  case MESSAGE_BLOB:
  case MESSAGE_FILES:
  case MESSAGE_SLOTS:
    return conn->links ? link_receive(current_link(conn), frame, err) : -1;
  case MESSAGE_REPORT:
    return take_report(conn, frame);
  case MESSAGE_QUERY:
    return start_query(conn, frame, err);
  default:
    return -1;
  }
}

static void on_frame(void *owner, const struct frame *frame) {
  struct conn *conn = owner;
  struct error err;
  if (dispatch(conn, frame, &err) < 0)
    channel_close(conn->channel);
}

void conn_open(struct server *server, int fd) {
  static const struct channel_events events = {on_frame, on_closed};
  struct conn *conn = g_rc_box_new0(struct conn);
  conn->server = server;
  conn->pid = socket_peer_pid(fd);
  conn->channel =
      channel_open(server->services.loop, fd, LIMIT_HELLO_BYTES, &events, conn);
  g_queue_push_tail(&server->conns, conn);
}

void conn_stop(struct conn *conn, const char *reason) {
  struct link *link = current_link(conn);
  if (link && link->finished && !link->is_scan)
    return;
  if (link && reason)
    link_fail(link, OUTCOME_UNAVAILABLE, "%s", reason);
  channel_close(conn->channel);
}
