#include "daemon/server/server.h"

#include "daemon/link/progress.h"

#include "common/base/io.h"
#include "common/settings/install.h"
#include "daemon/server/metrics.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TICK_MS = 1000 };

static void close_if_done(struct server *server) {
  if (server->closed || server->listen_fd >= 0 || server->conns.length)
    return;
  server->closed = true;
  farm_clients_close(&server->services.farms);
  sched_close(&server->services.sched);
  uv_close((uv_handle_t *)&server->tick, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(server->signals); i++)
    uv_close((uv_handle_t *)&server->signals[i], NULL);
}

static void accept_all(struct server *server) {
  for (int fd;
       (fd = accept4(server->listen_fd, NULL, NULL, SOCK_CLOEXEC)) >= 0;)
    if (socket_peer_is_owner(fd))
      conn_open(server, fd);
    else
      close(fd);
  // Out of descriptors, the socket would stay readable. The tick tries again.
  if (errno == EMFILE || errno == ENFILE)
    uv_poll_stop(&server->listener);
}

static void on_connection(uv_poll_t *listener, int status, int events) {
  (void)status, (void)events;
  accept_all(listener->data);
}

// Whether clients can still find us. A user may have deleted the cache.
static bool is_reachable(const struct server *server) {
  g_autofree char *path =
      g_build_filename(server->services.store.dir.path, "socket", NULL);
  struct stat status;
  return stat(path, &status) == 0 && status.st_ino == server->socket_inode;
}

void server_retire(struct server *server) {
  if (server->listen_fd >= 0) {
    listener_stop(&server->network);
    if (is_reachable(server) && !server->activated)
      unlinkat(server->services.store.dir.fd, "socket", 0);
    close(g_steal_fd(&server->lock_fd));
    accept_all(server); // Those who have connected already.
    uv_close((uv_handle_t *)&server->listener, NULL);
    close(g_steal_fd(&server->listen_fd));
  }
  close_if_done(server);
}

void server_stop(struct server *server, const char *reason) {
  server_retire(server);
  for (GList *each = server->conns.head; each; each = each->next)
    conn_stop(each->data, reason);
}

static void settle_store(void *manager) {
  store_manager_settle(manager);
}

void server_on_conn_closed(struct server *server) {
  // A sweep that has yet to start will see all that this one would.
  if (server->sweeps.length < 2)
    serial_push(server->services.loop, &server->sweeps, settle_store, NULL,
                server->services.store_manager);
  close_if_done(server);
}

// A large link leaves holes in the heap, which free() does not give back.
static void trim_if_idle(struct server *server) {
  if (server->conns.length || server->services.writes.length ||
      server->trimmed_us > server->last_busy_us)
    return;
  malloc_trim(0);
  server->trimmed_us = g_get_monotonic_time();
}

static void on_tick(uv_timer_t *tick) {
  struct server *server = tick->data;
  for (GList *each = server->services.links.head; each; each = each->next)
    link_send_progress(each->data, true);
  if (server->listen_fd < 0)
    return;
  trim_if_idle(server);
  if (settings_has(server->settings, SETTING_METRICS_FILE))
    metrics_refresh(&server->services,
                    server->settings->of[SETTING_METRICS_FILE].text);
  uv_poll_start(&server->listener, UV_READABLE, on_connection);
  uint64_t timeout_ms = server->settings->of[SETTING_IDLE_TIMEOUT].number;
  uint64_t idle_ms =
      (uint64_t)(g_get_monotonic_time() - server->last_busy_us) / 1000;
  server->lost_socket = !is_reachable(server);
  if (server->lost_socket ||
      (timeout_ms && idle_ms >= timeout_ms && !server->conns.length &&
       !server->network.running))
    server_retire(server);
}

static void on_signal(uv_signal_t *handle, int number) {
  (void)number;
  // It may be the end of the sandbox or the build that has started this daemon.
  struct server *server = handle->data;
  server_stop(server, server->is_for_link ? NULL : SERVER_STOPPED);
}

int server_init(struct server *server, uv_loop_t *loop,
                const struct settings *settings, const char *dir,
                struct error *err) {
  static const int signals[] = {SIGTERM, SIGINT, SIGHUP};
  *server =
      (struct server){.services = {.loop = loop, .link_defaults = *settings},
                      .settings = settings,
                      .installation = install_identity(),
                      .started_us = g_get_monotonic_time(),
                      .last_busy_us = g_get_monotonic_time(),
                      .lock_fd = -1,
                      .listen_fd = -1};
  struct services *services = &server->services;
  if (store_open(&services->store, dir, err) < 0 ||
      worker_program_open(&services->program, services->store.dir.fd, err) < 0)
    return -1;
  services->store_manager = store_manager_new(
      &services->store, settings->of[SETTING_CACHE_SIZE].number);
  services->history_limit_bytes = settings->of[SETTING_HISTORY_SIZE].number;
  services->costs = costs_load(&services->store);
  sched_init(&services->sched, loop, &services->program, settings);
  services->farms =
      (struct farm_clients){loop, services->program.fd, &services->store};
  uv_timer_init(loop, &server->tick);
  server->tick.data = server;
  uv_timer_start(&server->tick, on_tick, TICK_MS, TICK_MS);
  for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
    uv_signal_init(loop, &server->signals[i]);
    server->signals[i].data = server;
    uv_signal_start(&server->signals[i], on_signal, signals[i]);
  }
  return 0;
}

// Returns the socket that systemd has passed, or -1.
static int activated_socket(void) {
  enum { FIRST_PASSED_FD = 3 };
  g_autofree char *pid = g_strdup_printf("%d", getpid());
  return g_strcmp0(g_getenv("LISTEN_PID"), pid) == 0 &&
                 fcntl(FIRST_PASSED_FD, F_SETFD, FD_CLOEXEC) == 0
             ? FIRST_PASSED_FD
             : -1;
}

static int new_socket(const struct cache_dir *cache) {
  // With the lock ours, any socket that is there has lost its daemon.
  unlinkat(cache->fd, "socket", 0);
  struct sockaddr_un address = cache_dir_socket(cache);
  auto_fd fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) < 0 ||
      listen(fd, SOMAXCONN) < 0)
    return -1;
  return g_steal_fd(&fd);
}

int server_listen(struct server *server, struct error *err) {
  const struct cache_dir *cache = &server->services.store.dir;
  auto_fd lock = openat(cache->fd, "lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) < 0)
    return errno == EWOULDBLOCK
               ? SERVER_ALREADY_RUNS
               : error_errno(err, "cannot lock %s", cache->path);
  auto_fd fd = activated_socket();
  server->activated = fd >= 0;
  if (!server->activated)
    fd = new_socket(cache);
  struct stat status;
  if (fd < 0 || fstatat(cache->fd, "socket", &status, 0) < 0)
    return error_errno(err, "cannot listen on %s/socket", cache->path);
  server->socket_inode = status.st_ino;
  server->lock_fd = g_steal_fd(&lock);
  server->listen_fd = g_steal_fd(&fd);
  uv_poll_init(server->services.loop, &server->listener, server->listen_fd);
  server->listener.data = server;
  uv_poll_start(&server->listener, UV_READABLE, on_connection);
  return 0;
}

static void on_network_ended(void *server) {
  server_stop(server, SERVER_STOPPED);
}

int server_share(struct server *server, struct error *err) {
  server->services.program.confined = true;
  server->network =
      (struct listener){.on_ended = on_network_ended, .owner = server};
  return listener_start(&server->network, server->services.loop,
                        server->settings, err);
}

void server_fini(struct server *server) {
  struct services *services = &server->services;
  costs_save(services->costs, &services->store);
  costs_free(services->costs);
  store_manager_free(services->store_manager);
  close(services->program.fd);
  store_fini(&services->store);
}
