// ltod-daemon: serves one cache. A link starts it with --ready-fd, or with
// --private-fd when the shared one fails; `ltod serve` runs it as it is.
#include "daemon/server/server.h"
#include "proto/base/io.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

struct launch {
  int ready_fd;   // Gets the reason if the daemon cannot start, and is closed.
  int private_fd; // The only client, whose cache is thrown away afterwards.
  char *private_dir;
  struct settings settings;
  struct settings link_defaults;
};

static int read_arguments(struct launch *launch, struct arena *arena,
                          char **argv, struct error *err) {
  GOptionEntry entries[] = {{"ready-fd", 0, G_OPTION_FLAG_HIDDEN,
                             G_OPTION_ARG_INT, &launch->ready_fd},
                            {"private-fd", 0, G_OPTION_FLAG_HIDDEN,
                             G_OPTION_ARG_INT, &launch->private_fd},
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
  // The link that happens to start a daemon must not set defaults for others.
  launch->link_defaults = launch->settings;
  if (launch->ready_fd >= 0 || launch->private_fd >= 0)
    settings_init(&launch->link_defaults, arena);
  return rc;
}

// Sheds what the starter has set for itself.
static void reset_process(void) {
  static const int limits[] = {RLIMIT_NOFILE, RLIMIT_AS, RLIMIT_DATA,
                               RLIMIT_CPU, RLIMIT_FSIZE};
  struct rlimit limit;
  for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
    if (getrlimit(limits[i], &limit) == 0)
      setrlimit(limits[i], &(struct rlimit){limit.rlim_max, limit.rlim_max});
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  (void)signal(SIGCHLD, SIG_DFL);
  (void)signal(SIGPIPE, SIG_IGN);
  (void)signal(SIGXFSZ, SIG_IGN);
  umask(077);
}

static int start_private(struct launch *launch, struct server *server,
                         struct error *err) {
  g_autoptr(GError) error = NULL;
  launch->private_dir = g_dir_make_tmp("ltod-XXXXXX", &error);
  if (!launch->private_dir)
    return error_set(err, "%s", error->message);
  g_autofree char *dir = g_canonicalize_filename(launch->private_dir, NULL);
  if (server_init(server, uv_default_loop(), &launch->settings,
                  &launch->link_defaults, dir, err) < 0)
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
      server_init(server, uv_default_loop(), &launch->settings,
                  &launch->link_defaults, dir, err) < 0)
    return -1;
  int rc = server_listen(server, err);
  if (rc == SERVER_ALREADY_RUNS && launch->ready_fd < 0)
    return error_set(err, "a daemon already serves %s", dir);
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
  if (launch.private_dir)
    io_remove_tree(launch.private_dir);
  return rc < 0 || server.network.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
