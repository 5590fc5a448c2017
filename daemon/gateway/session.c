// Three threads: one decrypts and encrypts, and one for each direction passes
// whole frames, the client's through the guard. The process ends with the first
// of them.
#include "daemon/gateway/session.h"

#include "common/base/io.h"
#include "common/base/limits.h"
#include "daemon/gateway/request_filter.h"
#include "daemon/gateway/tokens.h"

#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

struct session {
  const struct gateway *gateway;
  const char *address;
  int admitted_fd;
  int client; // Its frames, in the clear.
  int daemon;
  _Atomic(char *) violation; // Why the guard ended the conversation.
};

// Returns the header and the body together, or NULL.
static GBytes *read_frame(int fd, size_t limit_bytes, struct frame *frame,
                          struct error *err) {
  uint8_t header[FRAME_HEADER_BYTES];
  if (io_read_all(fd, header, sizeof header) < 0) {
    error_format(err, true, "cannot receive a message");
    return NULL;
  }
  if (frame_parse_header(header, limit_bytes, frame, err) < 0)
    return NULL;
  size_t size = sizeof header + frame->body.size;
  uint8_t *data = memcpy(g_malloc(size), header, sizeof header);
  g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
  frame->body.data = data + sizeof header;
  if (io_read_all(fd, data + sizeof header, frame->body.size) == 0)
    return g_steal_pointer(&bytes);
  error_format(err, true, "cannot receive a message");
  return NULL;
}

// Returns the line of the client's token.
static int authenticate(const struct session *session, struct error *err) {
  g_autoptr(arena_t) arena = arena_new();
  struct frame frame;
  struct hello hello;
  g_autoptr(GBytes) bytes =
      read_frame(session->client, LIMIT_HELLO_BYTES, &frame, err);
  if (!bytes || frame.type != MESSAGE_HELLO ||
      record_decode(&hello_schema, frame.body, arena, &hello, err) < 0)
    return error_set(err, "the client did not start with a greeting");
  int line = tokens_find(session->gateway->tokens_path, hello.token, err);
  if (line < 0)
    g_printerr("ltod: %s\n", err->text);
  if (line <= 0)
    return error_set(err, "the token is not accepted (see server_token)");
  if (frame.version != FRAME_VERSION)
    return error_set(err, "the server speaks protocol %d and the client %u",
                     FRAME_VERSION, frame.version);
  return line;
}

static int admit(struct session *session, struct error *err) {
  int line = authenticate(session, err);
  if (line < 0)
    return -1;
  session->daemon = cache_dir_connect(&session->gateway->cache, err);
  g_autofree char *peer =
      g_strdup_printf("%s with token %d", session->address, line);
  if (session->daemon < 0 ||
      frame_send(session->daemon, MESSAGE_HELLO, &hello_schema,
                 &(struct hello){.peer = peer}, err) < 0)
    return error_set(err, "the server's daemon is not running");
  alarm(0);
  close(session->admitted_fd);
  return 0;
}

static void *pass_requests(void *context) {
  struct session *session = context;
  struct error err;
  for (;;) {
    struct frame frame;
    g_autoptr(GBytes) bytes =
        read_frame(session->client, LIMIT_FRAME_BYTES, &frame, &err);
    g_autoptr(GBytes) allowed = bytes ? request_filter(&frame, &err) : NULL;
    if (!allowed)
      break;
    if (io_write_all(session->daemon, span_of_bytes(allowed)) < 0)
      return NULL;
  }
  // The daemon then cancels the link and closes, which wakes pass_replies.
  session->violation = g_strdup(err.text);
  shutdown(session->daemon, SHUT_WR);
  tls_drain(session->client);
  return NULL;
}

static void pass_replies(struct session *session) {
  struct error err;
  for (;;) {
    struct frame frame;
    g_autoptr(GBytes) bytes =
        read_frame(session->daemon, LIMIT_FRAME_BYTES, &frame, &err);
    if (!bytes)
      break;
    if (io_write_all(session->client, span_of_bytes(bytes)) < 0)
      return;
  }
  struct done done = {OUTCOME_UNAVAILABLE, session->violation};
  if (done.reason)
    frame_send(session->client, MESSAGE_DONE, &done_schema, &done, &err);
}

static void *converse(void *context) {
  struct session *session = context;
  struct error err;
  if (admit(session, &err) < 0) {
    g_printerr("ltod: refused %s: %s\n", session->address, err.text);
    tls_refuse(session->client, err.text);
    return NULL;
  }
  g_thread_unref(g_thread_new("requests", pass_requests, session));
  pass_replies(session);
  alarm(TLS_GREETING_LIMIT_S); // For a client that reads no more.
  shutdown(session->client, SHUT_WR);
  return NULL;
}

void session_run(const struct gateway *gateway, int fd, const char *address,
                 int admitted_fd) {
  alarm(TLS_GREETING_LIMIT_S);
  SSL *secure = SSL_new(gateway->tls);
  int ends[2];
  if (SSL_set_fd(secure, fd) && SSL_accept(secure) == 1 &&
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
    static struct session session;
    session = (struct session){gateway, address, admitted_fd, ends[0]};
    g_thread_unref(g_thread_new("replies", converse, &session));
    tls_pump(secure, ends[1]);
  }
  _exit(0);
}
