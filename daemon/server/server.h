// The daemon: its socket, its connections, and when it leaves.
#pragma once

#include "daemon/link/link.h"
#include "daemon/loop/serial.h"
#include "daemon/server/listener.h"

struct server {
  struct services services;
  const struct settings *settings;
  struct digest installation;
  int64_t started_us;
  int64_t last_busy_us;
  int64_t trimmed_us; // When the heap was last given back.
  int lock_fd;
  int listen_fd; // -1 once the daemon has retired, and in a private one.
  ino_t socket_inode;
  bool is_for_link; // It makes way for one that is asked for, or less limited.
  bool lost_socket;
  bool activated; // The socket is systemd's, and outlives us.
  uv_poll_t listener;
  struct listener network;
  uv_timer_t tick;
  uv_signal_t signals[3];
  GQueue conns;
  GQueue sweeps; // For serial_push, so that they hold one thread at most.
  bool closed;
};

enum { SERVER_ALREADY_RUNS = 1 };
#define SERVER_STOPPED "the daemon was stopped"

// Opens the store in `dir`. Links start from `settings` too.
int server_init(struct server *server, uv_loop_t *loop,
                const struct settings *settings, const char *dir,
                struct error *err);

// Takes the cache's lock and listens on its socket, or gives
// SERVER_ALREADY_RUNS.
int server_listen(struct server *server, struct error *err);

// Also serves thin clients, as the listen settings say. Call it before any job.
int server_share(struct server *server, struct error *err);

// Gives up the socket and the lock. The loop ends with the last connection.
void server_retire(struct server *server);

// Retires, and fails the links that still run with `reason`. With NULL it hangs
// up on them, and their clients start the next daemon.
void server_stop(struct server *server, const char *reason);

// After the loop has ended.
void server_fini(struct server *server);

// Serves a client. Takes `fd`.
void conn_open(struct server *server, int fd);
struct conn;
// Closes a connection unless its linker may still be reading objects.
void conn_stop(struct conn *conn, const char *reason);
void server_on_conn_closed(struct server *server);

// Answers a query on `client`. `done` is called once that is sent; until then
// `*client` may become NULL.
void query_answer(struct server *server, struct channel *const *client,
                  const struct query *query, background_fn *done,
                  void *context);
