#include "daemon/loop/child.h"

#include <glib.h>
#include <unistd.h>

static GStrv child_environment(void) {
  static const char *const kept[] = {
      "LD_LIBRARY_PATH=", "ASAN_OPTIONS=", "UBSAN_OPTIONS="};
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (char **variable = environ; *variable; variable++)
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
      if (g_str_has_prefix(*variable, kept[i]))
        g_strv_builder_add(builder, *variable);
  return g_strv_builder_end(builder);
}

int child_spawn(uv_loop_t *loop, uv_process_t *process, const char *file,
                char **args, const int *fds, size_t fd_count,
                uv_exit_cb on_exit) {
  g_autofree uv_stdio_container_t *stdio =
      g_new(uv_stdio_container_t, fd_count);
  for (size_t i = 0; i < fd_count; i++)
    stdio[i] = (uv_stdio_container_t){fds[i] < 0 ? UV_IGNORE : UV_INHERIT_FD,
                                      {.fd = fds[i]}};
  g_auto(GStrv) environment = child_environment();
  uv_process_options_t options = {.exit_cb = on_exit,
                                  .file = file,
                                  .args = args,
                                  .env = environment,
                                  .cwd = "/",
                                  .stdio_count = (int)fd_count,
                                  .stdio = stdio};
  return uv_spawn(loop, process, &options);
}
