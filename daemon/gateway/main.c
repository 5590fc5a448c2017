// ltod-gateway DIR HOST:PORT CERTIFICATE KEY TOKENS
//
// The only program of ltod that listens on a network. The daemon starts it for
// `ltod serve --listen`. Each connection gets a process, which ends TLS, checks
// the client's token and guards its conversation with the daemon of DIR.
#include "common/base/io.h"
#include "daemon/gateway/session.h"
#include "daemon/gateway/tokens.h"

#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

// Connections that have yet to show a token. More wait in the kernel's queue.
enum { STRANGER_LIMIT = 256 };

struct address_text {
  char host[NI_MAXHOST];
  char port[NI_MAXSERV];
};

// `get` is getsockname or getpeername.
static struct address_text describe(int fd, __typeof__(getsockname) *get) {
  struct sockaddr_storage address;
  socklen_t size = sizeof address;
  struct address_text text = {"unknown"};
  if (get(fd, (struct sockaddr *)&address, &size) == 0)
    getnameinfo((struct sockaddr *)&address, size, text.host, sizeof text.host,
                text.port, sizeof text.port, NI_NUMERICHOST | NI_NUMERICSERV);
  return text;
}

static int listen_on(const char *address, struct error *err) {
  g_autofree char *host = NULL;
  g_autofree char *port = NULL;
  if (tls_split_address(address, &host, &port, err) < 0)
    return -1;
  struct addrinfo hints = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  struct addrinfo *found = NULL;
  int rc = getaddrinfo(*host ? host : NULL, port, &hints, &found);
  if (rc != 0)
    return error_set(err, "cannot listen on %s: %s", address, gai_strerror(rc));
  auto_fd fd =
      socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (fd < 0 ||
      setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
      bind(fd, found->ai_addr, found->ai_addrlen) < 0 ||
      listen(fd, SOMAXCONN) < 0)
    rc = error_errno(err, "cannot listen on %s", address);
  freeaddrinfo(found);
  return rc < 0 ? -1 : g_steal_fd(&fd);
}

static int load_identity(SSL_CTX *tls, const char *certificate, const char *key,
                         struct error *err) {
  if (!SSL_CTX_use_certificate_chain_file(tls, certificate))
    return tls_error(err, "cannot load the certificate %s", certificate);
  if (!SSL_CTX_use_PrivateKey_file(tls, key, SSL_FILETYPE_PEM) ||
      !SSL_CTX_check_private_key(tls))
    return tls_error(err, "cannot use the key %s with %s", key, certificate);
  return 0;
}

// Returns a descriptor that hangs up once the client is admitted or gone.
static int start_session(const struct gateway *gateway, int listener) {
  auto_fd fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
  int ends[2];
  if (fd < 0 || pipe2(ends, O_CLOEXEC) < 0)
    return -1;
  pid_t parent = getpid();
  if (fork() == 0) {
    close(listener);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
      _exit(1);
    struct address_text client = describe(fd, getpeername);
    session_run(gateway, fd, client.host, ends[1]);
  }
  close(ends[1]);
  return ends[0];
}

static G_NORETURN void serve(const struct gateway *gateway, int listener) {
  enum { LISTENER, FIRST_STRANGER };
  struct pollfd fds[FIRST_STRANGER + STRANGER_LIMIT];
  size_t count = FIRST_STRANGER;
  for (;;) {
    fds[LISTENER] =
        (struct pollfd){count < G_N_ELEMENTS(fds) ? listener : -1, POLLIN};
    poll(fds, count, -1);
    for (size_t i = count; i-- > FIRST_STRANGER;)
      if (fds[i].revents) {
        close(fds[i].fd);
        fds[i] = fds[--count];
      }
    int stranger =
        fds[LISTENER].revents ? start_session(gateway, listener) : -1;
    if (stranger >= 0)
      fds[count++] = (struct pollfd){stranger};
  }
}

int main(int argc, char **argv) {
  enum { DIR = 1, ADDRESS, CERTIFICATE, KEY, TOKENS, ARGUMENT_COUNT };
  if (argc != ARGUMENT_COUNT) {
    g_printerr("usage: ltod-gateway DIR HOST:PORT CERTIFICATE KEY TOKENS\n");
    return 2;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  (void)signal(SIGPIPE, SIG_IGN);
  (void)signal(SIGCHLD, SIG_IGN);
  static struct gateway gateway;
  gateway.tls = tls_context_new(TLS_server_method());
  gateway.tokens_path = argv[TOKENS];
  struct error err;
  int listener = -1;
  if (load_identity(gateway.tls, argv[CERTIFICATE], argv[KEY], &err) == 0 &&
      tokens_find(gateway.tokens_path, "", &err) == 0 &&
      cache_dir_open(&gateway.cache, argv[DIR], false, &err) == 0)
    listener = listen_on(argv[ADDRESS], &err);
  if (listener < 0) {
    g_printerr("ltod: %s\n", err.text);
    return 1;
  }
  struct address_text bound = describe(listener, getsockname);
  g_printerr("ltod: listening on %s port %s\n", bound.host, bound.port);
  serve(&gateway, listener);
}
