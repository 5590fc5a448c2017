// ltod-relay HOST:PORT CA-FILE
//
// Carries a client's connection to a shared server, so that the linker's own
// process never loads OpenSSL. Standard input is a socket, used both ways. An
// empty CA-FILE stands for the system's certificates. If the server cannot be
// reached or trusted, the client gets the reason as a refusal.
#include "common/base/io.h"
#include "common/tls/tls.h"

#include <errno.h>
#include <netdb.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

static int connect_to(const struct addrinfo *address) {
  // These bound the connect and the handshake; later the socket never blocks.
  struct timeval limit = {.tv_sec = TLS_GREETING_LIMIT_S};
  auto_fd fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0 ||
      setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) < 0 ||
      setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) < 0)
    return -1;
  if (connect(fd, address->ai_addr, address->ai_addrlen) == 0)
    return g_steal_fd(&fd);
  if (errno == EINPROGRESS)
    errno = ETIMEDOUT;
  return -1;
}

static int reach(const char *host, const char *port, struct error *err) {
  struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
  struct addrinfo *addresses = NULL;
  int rc = getaddrinfo(host, port, &hints, &addresses);
  if (rc != 0)
    return error_set(err, "cannot find it: %s", gai_strerror(rc));
  int fd = -1;
  for (struct addrinfo *at = addresses; at && fd < 0; at = at->ai_next)
    fd = connect_to(at);
  if (fd < 0)
    error_format(err, true, "cannot connect");
  freeaddrinfo(addresses);
  return fd;
}

static int shake_hands(SSL *session, const char *host, struct error *err) {
  SSL_set_verify(session, SSL_VERIFY_PEER, NULL);
  if (!g_hostname_is_ip_address(host))
    SSL_set_tlsext_host_name(session, host);
  int result = SSL_set1_host(session, host) ? SSL_connect(session) : -1;
  if (result == 1)
    return 0;
  long verdict = SSL_get_verify_result(session);
  if (verdict != X509_V_OK)
    return error_set(err, "its certificate is not trusted: %s (see server_ca)",
                     X509_verify_cert_error_string(verdict));
  if (SSL_get_error(session, result) == SSL_ERROR_WANT_READ)
    return error_set(err, "no answer in %d seconds", TLS_GREETING_LIMIT_S);
  return tls_error(err, "the TLS handshake failed");
}

static int relay(const char *server, const char *ca_file, struct error *err) {
  g_autofree char *host = NULL;
  g_autofree char *port = NULL;
  if (tls_split_address(server, &host, &port, err) < 0)
    return -1;
  g_autoptr(SSL_CTX) context = tls_context_new(TLS_client_method());
  if (!(*ca_file ? SSL_CTX_load_verify_file(context, ca_file)
                 : SSL_CTX_set_default_verify_paths(context)))
    return tls_error(err, "cannot load the certificates in %s", ca_file);
  auto_fd fd = reach(host, port, err);
  if (fd < 0)
    return -1;
  g_autoptr(SSL) session = SSL_new(context);
  SSL_set_fd(session, fd);
  if (shake_hands(session, host, err) < 0)
    return -1;
  tls_pump(session, STDIN_FILENO);
  return 0;
}

int main(int argc, char **argv) {
  if (argc != 3) {
    g_printerr("usage: ltod-relay HOST:PORT CA-FILE\n");
    return 2;
  }
  (void)signal(SIGPIPE, SIG_IGN);
  struct error err;
  if (relay(argv[1], argv[2], &err) == 0)
    return 0;
  tls_refuse(STDIN_FILENO, err.text);
  return 1;
}
