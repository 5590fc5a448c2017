#include "client/ld/search.h"

#include <unistd.h>

static const char *existing(const struct command *command, const char *format,
                            ...) G_GNUC_PRINTF(2, 3);

static const char *existing(const struct command *command, const char *format,
                            ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *path = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return access(path, F_OK) == 0
             ? arena_text(command->arena, span_of_text(path))
             : NULL;
}

static const char *with_sysroot(const struct command *command,
                                const char *path) {
  size_t mark = *path == '='                         ? 1
                : g_str_has_prefix(path, "$SYSROOT") ? strlen("$SYSROOT")
                                                     : 0;
  return mark ? arena_printf(command->arena, "%s%s", command->sysroot,
                             path + mark)
              : path;
}

const char *search_library(const struct command *command, const char *name,
                           bool is_static) {
  FOR_EACH (entry, command->library_paths) {
    const char *directory = with_sysroot(command, *entry);
    const char *path = NULL;
    if (*name == ':')
      path = existing(command, "%s/%s", directory, name + 1);
    else if (is_static ||
             !(path = existing(command, "%s/lib%s.so", directory, name)))
      path = existing(command, "%s/lib%s.a", directory, name);
    if (path)
      return path;
  }
  return NULL;
}

const char *search_file(const struct command *command, const char *name) {
  const char *path = existing(command, "%s", with_sysroot(command, name));
  return path ? path
              : search_library(
                    command, arena_printf(command->arena, ":%s", name), false);
}

const char *search_for_script(const struct command *command, const char *script,
                              const char *name) {
  g_autofree char *directory = g_path_get_dirname(script);
  const char *path = NULL;
  if (*name != '/')
    path = existing(command, "%s/%s", directory, name);
  else if (g_str_has_prefix(script, command->sysroot))
    path = existing(command, "%s%s", command->sysroot, name);
  return path ? path : search_file(command, name);
}
