#include "common/tls/tls.h"

#include "common/wire/messages.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 << 10 };

void tls_append_cause(struct error *err) {
  unsigned long code = ERR_get_error();
  const char *cause = ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code))
                                             : ERR_reason_error_string(code);
  error_format(err, false, "%s: %s", err->text,
               cause ? cause : "the connection ended");
  ERR_clear_error();
}

SSL_CTX *tls_context_new(const SSL_METHOD *method) {
  SSL_CTX *context = SSL_CTX_new(method);
  SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  SSL_CTX_set_num_tickets(context, 0);
  return context;
}

int tls_split_address(const char *address, char **host, char **port,
                      struct error *err) {
  g_autofree char *uri = g_strconcat("tls://", address, NULL);
  int number = 0;
  if (strpbrk(address, "/@?#") ||
      !g_uri_split_network(uri, G_URI_FLAGS_NONE, NULL, host, &number, NULL) ||
      number < 0)
    return error_set(err, "'%s' is not of the form host:port", address);
  *port = g_strdup_printf("%d", number);
  return 0;
}

// A peer that vanishes without a word is noticed within about a minute.
static void tune_socket(int fd) {
  static const struct {
    int level, name, value;
  } options[] = {{IPPROTO_TCP, TCP_NODELAY, 1},
                 {SOL_SOCKET, SO_KEEPALIVE, 1},
                 {IPPROTO_TCP, TCP_KEEPIDLE, 15},
                 {IPPROTO_TCP, TCP_KEEPINTVL, 5},
                 {IPPROTO_TCP, TCP_USER_TIMEOUT, 60000}};
  for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
    setsockopt(fd, options[i].level, options[i].name, &options[i].value,
               sizeof options[i].value);
  BIO_socket_nbio(fd, 1);
}

// Bytes on their way in one direction.
struct lane {
  uint8_t bytes[CHUNK_BYTES];
  size_t start;
  size_t end;
};

struct pump {
  SSL *session;
  struct pollfd secure; // `events` is what the last round waited for.
  struct pollfd plain;
  struct lane inward;
  struct lane outward;
};

enum step { STEP_MOVED, STEP_BLOCKED, STEP_ENDED };

static enum step secure_step(struct pump *pump, int result) {
  int cause = SSL_get_error(pump->session, result);
  if (cause == SSL_ERROR_NONE)
    return STEP_MOVED;
  if (cause != SSL_ERROR_WANT_READ && cause != SSL_ERROR_WANT_WRITE)
    return STEP_ENDED;
  pump->secure.events |= cause == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
  return STEP_BLOCKED;
}

static enum step plain_step(struct pump *pump, ssize_t result, short event,
                            size_t *position) {
  if (result > 0) {
    *position += (size_t)result;
    return STEP_MOVED;
  }
  if (result == 0 || errno != EAGAIN)
    return STEP_ENDED;
  pump->plain.events = (short)(pump->plain.events | event);
  return STEP_BLOCKED;
}

static enum step move_inward(struct pump *pump) {
  struct lane *lane = &pump->inward;
  if (lane->start < lane->end)
    return plain_step(pump,
                      send(pump->plain.fd, lane->bytes + lane->start,
                           lane->end - lane->start, MSG_DONTWAIT),
                      POLLOUT, &lane->start);
  lane->start = lane->end = 0;
  return secure_step(
      pump, SSL_read_ex(pump->session, lane->bytes, CHUNK_BYTES, &lane->end));
}

static enum step move_outward(struct pump *pump) {
  struct lane *lane = &pump->outward;
  if (lane->start < lane->end) // A write is whole or not at all.
    return secure_step(pump, SSL_write_ex(pump->session, lane->bytes, lane->end,
                                          &lane->start));
  lane->start = lane->end = 0;
  return plain_step(
      pump, recv(pump->plain.fd, lane->bytes, CHUNK_BYTES, MSG_DONTWAIT),
      POLLIN, &lane->end);
}

static void wait_for_either(const struct pump *pump) {
  struct pollfd fds[] = {pump->secure, pump->plain};
  for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
    if (!fds[i].events)
      fds[i].fd = -1; // Otherwise its hang-up would end every wait at once.
  poll(fds, G_N_ELEMENTS(fds), -1);
}

void tls_pump(SSL *session, int plain) {
  g_autofree struct pump *pump = g_new0(struct pump, 1);
  pump->session = session;
  pump->secure.fd = SSL_get_fd(session);
  pump->plain.fd = plain;
  tune_socket(pump->secure.fd);
  for (;;) {
    pump->secure.events = pump->plain.events = 0;
    enum step inward = move_inward(pump);
    enum step outward = move_outward(pump);
    if (inward == STEP_ENDED || outward == STEP_ENDED)
      return;
    if (inward == STEP_BLOCKED && outward == STEP_BLOCKED)
      wait_for_either(pump);
  }
}

void tls_drain(int plain) {
  uint8_t discarded[BUFSIZ];
  while (read(plain, discarded, sizeof discarded) > 0) {
  }
}

void tls_refuse(int plain, const char *reason) {
  struct error ignored;
  struct welcome welcome = {.refusal = reason};
  frame_send(plain, MESSAGE_WELCOME, &welcome_schema, &welcome, &ignored);
  tls_drain(plain);
}
