#include "client/lib/connection.h"

#include "common/base/io.h"
#include "common/base/proc.h"
#include "common/settings/cache_dir.h"
#include "common/settings/install.h"
#include "common/wire/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define INSTALL_RELAY "lib/ltod/ltod-relay"
#define ADVICE                                                                 \
  "set LTOD_DIR to a writable folder, or run `ltod start` outside the sandbox"

enum {
  CHILD_FD = 3, // Where a daemon finds the descriptor that we give it.
  PATIENCE_S = 30,
  STOPPED_PATIENCE_S = 3,
  // Each sandbox of a build may take a daemon with it.
  MOST_LOSSES = 10,
  // A daemon that is leaving can hold the lock for a moment, with no socket.
  MOST_ATTEMPTS = 12,
  FIRST_PAUSE_US = 2000,
  LONGEST_PAUSE_US = 500000,
  TRY_AGAIN = 1,
};

void connection_init(struct connection *connection,
                     const struct settings *settings) {
  *connection = (struct connection){settings, .fd = -1, .ready_fd = -1};
}

void connection_close(struct connection *connection) {
  io_close(&connection->fd);
  io_close(&connection->ready_fd);
  if (connection->child)
    TEMP_FAILURE_RETRY(waitpid(connection->child, NULL, 0));
  connection->fd = connection->ready_fd = -1;
  connection->child = 0;
  connection->is_welcome = false;
}

bool connection_renew_if_lost(struct connection *connection) {
  struct pollfd peer = {connection->fd, POLLRDHUP};
  if (!connection->is_welcome || connection->child || poll(&peer, 1, 0) != 1 ||
      connection->losses++ == MOST_LOSSES)
    return false;
  connection_close(connection);
  return true;
}

void connection_make_private(struct connection *connection,
                             const char *output) {
  connection_close(connection);
  connection->is_private = true;
  connection->output = output;
}

static void pass_on(GStrvBuilder *environment, const char *name,
                    const char *value) {
  g_autofree char *assignment = g_strconcat(name, "=", value, NULL);
  if (value)
    g_strv_builder_add(environment, assignment);
}

// A daemon outlives this link, so it gets none of the link's own settings, and
// of the environment only what it needs to run.
static GStrv daemon_environment(const struct connection *connection) {
  static const char *const kept[] = {"LD_LIBRARY_PATH", "TMPDIR",
                                     "ASAN_OPTIONS", "UBSAN_OPTIONS"};
  g_autoptr(GStrvBuilder) environment = g_strv_builder_new();
  for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
    pass_on(environment, kept[i], g_getenv(kept[i]));
  pass_on(environment, "LTOD_CONFIG", "/dev/null");
  for (enum setting i = 0; i < SETTING_COUNT; i++) {
    const struct setting_value *value = &connection->settings->of[i];
    enum setting_scope scope = setting_table[i].scope;
    g_autofree char *variable = settings_variable(i);
    if (value->origin && (scope == SCOPE_DAEMON ||
                          (scope == SCOPE_LINK && connection->wants_lasting)))
      pass_on(environment, variable, value->text);
  }
  return g_strv_builder_end(environment);
}

static void leave_session(void *unused G_GNUC_UNUSED) {
  setsid();
}

// Only a private daemon is left as our child.
static int spawn_daemon(struct connection *connection, const char *dir, int fd,
                        struct error *err) {
  pid_t *pid = connection->is_private ? &connection->child : NULL;
  g_autofree char *program = install_path(INSTALL_DAEMON);
  g_autofree char *dir_option = g_strconcat("--dir=", dir, NULL);
  g_auto(GStrv) environment = daemon_environment(connection);
  const char *argv[] = {program, dir_option,
                        pid ? "--private-fd=3" : "--ready-fd=3",
                        connection->wants_lasting ? NULL : "--for-link", NULL};
  const int target = CHILD_FD;
  g_autoptr(GError) error = NULL;
  if (!g_spawn_async_with_pipes_and_fds(
          "/", argv, (const char *const *)environment,
          G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL |
              (pid ? G_SPAWN_DO_NOT_REAP_CHILD : 0),
          leave_session, NULL, -1, -1, -1, &fd, &target, 1, pid, NULL, NULL,
          NULL, &error))
    return error_set(err, "cannot start the daemon: %s", error->message);
  return 0;
}

static int spawn_private(struct connection *connection, int fd,
                         struct error *err) {
  g_autofree char *output = g_canonicalize_filename(connection->output, NULL);
  g_autofree char *dir = g_path_get_dirname(output);
  return spawn_daemon(connection, dir, fd, err);
}

static int spawn_relay(int fd, pid_t *pid, const struct settings *settings,
                       struct error *err) {
  g_autofree char *program = install_path(INSTALL_RELAY);
  const char *argv[] = {program, settings->of[SETTING_SERVER].text,
                        settings->of[SETTING_SERVER_CA].text, NULL};
  g_autoptr(GError) error = NULL;
  if (!g_spawn_async_with_fds("/", (char **)argv, NULL,
                              G_SPAWN_DO_NOT_REAP_CHILD |
                                  G_SPAWN_STDOUT_TO_DEV_NULL,
                              NULL, NULL, pid, fd, -1, -1, &error))
    return error_set(err, "cannot start the relay: %s", error->message);
  return 0;
}

bool connection_is_remote(const struct connection *connection) {
  return !connection->is_private && !connection->wants_lasting &&
         settings_has(connection->settings, SETTING_SERVER);
}

static int connect_to_child(struct connection *connection, struct error *err) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
    return error_errno(err, "cannot make a socket");
  auto_fd ours = ends[0];
  auto_fd theirs = ends[1];
  int rc = connection->is_private ? spawn_private(connection, theirs, err)
                                  : spawn_relay(theirs, &connection->child,
                                                connection->settings, err);
  if (rc == 0)
    connection->fd = g_steal_fd(&ours);
  return rc;
}

static int start_daemon(struct connection *connection, struct error *err) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) < 0)
    return error_errno(err, "cannot make a pipe");
  auto_fd ours = ends[0];
  auto_fd theirs = ends[1];
  if (spawn_daemon(connection, connection->settings->of[SETTING_DIR].text,
                   theirs, err) < 0)
    return -1;
  connection->ready_fd = g_steal_fd(&ours);
  return 0;
}

static int advise(const struct connection *connection, struct error *err) {
  return connection->wants_lasting
             ? -1
             : error_set(err, "%s (" ADVICE ")", err->text);
}

// Leaves `fd` at -1 if no daemon runs.
static int connect_to_cache(struct connection *connection, struct error *err) {
  struct cache_dir cache;
  if (cache_dir_open(&cache, connection->settings->of[SETTING_DIR].text, true,
                     err) < 0)
    return advise(connection, err);
  connection->fd = cache_dir_connect(&cache, err);
  bool ok = connection->fd >= 0 || errno == ENOENT || errno == ECONNREFUSED;
  cache_dir_fini(&cache);
  return ok ? 0 : -1;
}

static void send_hello(const struct connection *connection) {
  struct hello hello = {.wants_lasting = connection->wants_lasting};
  if (connection_is_remote(connection))
    hello.token = connection->settings->of[SETTING_SERVER_TOKEN].text;
  else
    hello.installation = install_identity();
  // The missing welcome tells of a failure, and a relay may have said why.
  struct error err;
  if (frame_send(connection->fd, MESSAGE_HELLO, &hello_schema, &hello, &err) <
      0)
    shutdown(connection->fd, SHUT_WR);
}

static int begin(struct connection *connection, struct error *err) {
  if (connection->fd >= 0 || connection->ready_fd >= 0)
    return 0;
  int rc = connection->is_private || connection_is_remote(connection)
               ? connect_to_child(connection, err)
               : connect_to_cache(connection, err);
  if (rc < 0)
    return -1;
  if (connection->fd < 0)
    return start_daemon(connection, err);
  send_hello(connection);
  return 0;
}

void connection_begin(struct connection *connection) {
  struct error err;
  begin(connection, &err);
}

static int await_input(int fd, struct error *err) {
  enum { SECOND_MS = 1000 };
  struct pollfd wait = {fd, POLLIN};
  for (int waited_s = 1; TEMP_FAILURE_RETRY(poll(&wait, 1, SECOND_MS)) != 1;
       waited_s++) {
    pid_t pid = socket_peer_pid(fd);
    if (waited_s >= STOPPED_PATIENCE_S && proc_state(pid) == 'T')
      return error_set(
          err, "the daemon is stopped (kill -CONT %d continues it)", pid);
    if (waited_s == PATIENCE_S)
      return error_set(err, "the daemon gave no answer in %d seconds",
                       PATIENCE_S);
  }
  return 0;
}

static int await_start(struct connection *connection, struct error *err) {
  auto_fd fd = g_steal_fd(&connection->ready_fd);
  char text[sizeof err->text / 2] = "";
  if (await_input(fd, err) < 0)
    return -1;
  if (TEMP_FAILURE_RETRY(read(fd, text, sizeof text - 1)) > 0) {
    error_format(err, false, "cannot start the daemon: %s", g_strchomp(text));
    return advise(connection, err);
  }
  if (connect_to_cache(connection, err) < 0)
    return -1;
  if (connection->fd < 0)
    return TRY_AGAIN;
  send_hello(connection);
  return 0;
}

static int await_welcome(struct connection *connection, struct error *err) {
  g_autoptr(arena_t) arena = arena_new();
  const char *peer = connection_is_remote(connection)
                         ? connection->settings->of[SETTING_SERVER].text
                         : "the daemon";
  struct frame frame;
  struct welcome welcome;
  if (await_input(connection->fd, err) < 0)
    return -1;
  if (frame_receive(connection->fd, arena, &frame, err) < 0) {
    error_format(err, false, "cannot reach %s", peer);
    // An idle daemon may have left just as we came.
    return connection->child ? -1 : TRY_AGAIN;
  }
  if (frame.type != MESSAGE_WELCOME ||
      record_decode(&welcome_schema, frame.body, arena, &welcome, err) < 0)
    return error_set(err, "%s does not speak ltod's protocol", peer);
  if (!*welcome.refusal)
    return 0;
  error_format(err, false, "cannot use %s: %s", peer, welcome.refusal);
  return welcome.retiring && !connection->child ? TRY_AGAIN : -1;
}

static int attempt(struct connection *connection, struct error *err) {
  int rc = begin(connection, err);
  if (rc == 0 && connection->fd < 0)
    rc = await_start(connection, err);
  return rc == 0 ? await_welcome(connection, err) : rc;
}

int connection_establish(struct connection *connection, struct error *err) {
  if (connection->is_welcome)
    return 0;
  int rc = attempt(connection, err);
  for (int i = 1; rc == TRY_AGAIN && i < MOST_ATTEMPTS; i++) {
    connection_close(connection);
    g_usleep(MIN(FIRST_PAUSE_US << i, LONGEST_PAUSE_US));
    rc = attempt(connection, err);
  }
  connection->is_welcome = rc == 0;
  struct timeval limit = {.tv_sec = CONNECTION_SILENCE_S};
  if (rc == 0) {
    setsockopt(connection->fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(connection->fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  }
  return rc == 0 ? 0 : -1;
}
