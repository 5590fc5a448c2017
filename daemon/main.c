// ltod-daemon: serves one cache. A link or `ltod start` starts it with
// --ready-fd, and a link whose daemon has failed with --private-fd. `ltod
// serve` runs it as it is.
#include "common/base/io.h"
#include "daemon/server/server.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct launch {
  int ready_fd;   // Gets the reason if the daemon cannot start, and is closed.
  int private_fd; // The only client, whose cache is thrown away afterwards.
  gboolean for_link; // Nobody has asked for this daemon itself.
  char *private_dir;
  struct settings settings;
};

static int read_arguments(struct launch *launch, struct arena *arena,
                          char **argv, struct error *err) {
  GOptionEntry entries[] = {{"ready-fd", 0, G_OPTION_FLAG_HIDDEN,
                             G_OPTION_ARG_INT, &launch->ready_fd},
                            {"private-fd", 0, G_OPTION_FLAG_HIDDEN,
                             G_OPTION_ARG_INT, &launch->private_fd},
                            {"for-link", 0, G_OPTION_FLAG_HIDDEN,
                             G_OPTION_ARG_NONE, &launch->for_link},
                            {NULL}};
  int rc = settings_load(&launch->settings, arena, err);
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) args = g_strdupv(argv);
  g_option_context_set_main_group(context,
                                  settings_option_group(&launch->settings));
  g_option_context_add_main_entries(context, entries, NULL);
  if (!g_option_context_parse_strv(context, &args, &error))
    return error_set(err, "%s", error->message);
  if (args[1])
    return error_set(err, "unexpected argument '%s'", args[1]);
  return rc;
}

// Sheds what the starter has set for itself. process_limits.h has the rest.
static void reset_process(void) {
  // Our own files must not take the numbers of standard streams.
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0)
      open("/dev/null", O_RDWR);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  (void)signal(SIGCHLD, SIG_DFL);
  (void)signal(SIGPIPE, SIG_IGN);
  (void)signal(SIGXFSZ, SIG_IGN);
  prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
  umask(077);
}

static int start_private(struct launch *launch, struct server *server,
                         struct error *err) {
  launch->private_dir =
      io_make_temporary_dir(launch->settings.of[SETTING_DIR].text, err);
  if (!launch->private_dir ||
      server_init(server, uv_default_loop(), &launch->settings,
                  launch->private_dir, err) < 0)
    return -1;
  server->services.is_private = true;
  server->services.history_limit_bytes = 0;
  fcntl(launch->private_fd, F_SETFD, FD_CLOEXEC);
  conn_open(server, launch->private_fd);
  return 0;
}

static int start_shared(struct launch *launch, struct server *server,
                        struct error *err) {
  const char *dir = launch->settings.of[SETTING_DIR].text;
  // A daemon that a link starts never listens on a network.
  bool shares =
      launch->ready_fd < 0 && settings_has(&launch->settings, SETTING_LISTEN);
  if ((shares && listener_check(&launch->settings, err) < 0) ||
      server_init(server, uv_default_loop(), &launch->settings, dir, err) < 0)
    return -1;
  server->is_for_link = launch->for_link;
  int rc = server_listen(server, err);
  if (rc == SERVER_ALREADY_RUNS && launch->ready_fd < 0)
    return error_set(err, "a daemon already serves %s", dir);
  // The daemon may die with its first link's sandbox, so this cannot wait.
  if (rc == 0)
    store_manager_settle(server->services.store_manager);
  return rc == 0 && shares ? server_share(server, err) : rc;
}

// Tells the starter why there is no daemon.
static void complain(const struct launch *launch, const char *reason) {
  struct error ignored;
  if (launch->private_fd >= 0)
    frame_send(launch->private_fd, MESSAGE_WELCOME, &welcome_schema,
               &(struct welcome){.refusal = reason}, &ignored);
  else if (launch->ready_fd >= 0)
    io_write_all(launch->ready_fd, span_of_text(reason));
  else
    g_printerr("ltod: %s\n", reason);
}

// Large messages come and go. By default their room would stay with each of the
// threads that ever held one.
static void keep_heap_small(void) {
  enum { MAPPED_FROM_BYTES = 1 << 20 };
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, MAPPED_FROM_BYTES);
}

int main(int argc, char **argv) {
  (void)argc;
  static struct server server;
  static struct launch launch = {.ready_fd = -1, .private_fd = -1};
  struct error err;
  reset_process();
  keep_heap_small();
  int rc = read_arguments(&launch, arena_new(), argv, &err);
  if (rc == 0)
    rc = (launch.private_fd >= 0 ? start_private : start_shared)(&launch,
                                                                 &server, &err);
  if (rc < 0)
    complain(&launch, err.text);
  io_close(&launch.ready_fd);
  if (rc == 0) {
    sched_warm(&server.services.sched);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    server_fini(&server);
  }
  if (server.lost_socket)
    g_printerr("ltod: leaving, because the socket in %s was deleted\n",
               launch.settings.of[SETTING_DIR].text);
  if (launch.private_dir)
    io_remove_tree(launch.private_dir);
  return rc < 0 || server.network.failed || server.lost_socket ? EXIT_FAILURE
                                                               : EXIT_SUCCESS;
}
