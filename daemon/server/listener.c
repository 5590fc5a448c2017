#include "daemon/server/listener.h"

#include "common/settings/install.h"
#include "daemon/loop/child.h"
#include "daemon/sandbox/confine.h"

#include <unistd.h>

#define INSTALL_GATEWAY "lib/ltod/ltod-gateway"

int listener_check(const struct settings *settings, struct error *err) {
  if (!settings_has(settings, SETTING_LISTEN_CERT) ||
      !settings_has(settings, SETTING_LISTEN_KEY) ||
      !settings_has(settings, SETTING_LISTEN_TOKENS))
    return error_set(err,
                     "will not listen on %s without TLS and authentication: "
                     "give --listen-cert, --listen-key and --listen-tokens",
                     settings->of[SETTING_LISTEN].text);
  return confine_check(err);
}

static void on_gateway_exit(uv_process_t *process, int64_t status G_GNUC_UNUSED,
                            int signal) {
  struct listener *listener = process->data;
  uv_close((uv_handle_t *)process, NULL);
  // An interrupt from a terminal reaches it and the daemon together.
  listener->failed = listener->running && signal != SIGINT && signal != SIGTERM;
  if (listener->failed && signal)
    g_printerr("ltod: " INSTALL_GATEWAY " ended: %s\n", g_strsignal(signal));
  if (listener->running) {
    listener->running = false;
    listener->on_ended(listener->owner);
  }
}

int listener_start(struct listener *listener, uv_loop_t *loop,
                   const struct settings *settings, struct error *err) {
  g_autofree char *path = install_path(INSTALL_GATEWAY);
  const char *args[] = {path,
                        settings->of[SETTING_DIR].text,
                        settings->of[SETTING_LISTEN].text,
                        settings->of[SETTING_LISTEN_CERT].text,
                        settings->of[SETTING_LISTEN_KEY].text,
                        settings->of[SETTING_LISTEN_TOKENS].text,
                        NULL};
  int fds[] = {-1, -1, STDERR_FILENO};
  listener->process.data = listener;
  int rc = child_spawn(loop, &listener->process, path, (char **)args, fds,
                       G_N_ELEMENTS(fds), on_gateway_exit);
  listener->running = rc == 0;
  return rc < 0 ? error_set(err, "cannot start %s: %s", path, uv_strerror(rc))
                : 0;
}

void listener_stop(struct listener *listener) {
  if (listener->running)
    uv_process_kill(&listener->process, SIGKILL);
  listener->running = false;
}
