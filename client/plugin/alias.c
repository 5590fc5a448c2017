// In the store, an object's name is a hash. A linker script that selects
// sections by file, and a link map, need the name that lld would give it.
#include "client/plugin/plugin.h"

#include <fcntl.h>
#include <unistd.h>

// For "dir/x.o" it is "dir/<output>.lto.x.o". A member keeps all of its name.
static char *name_of(const struct plugin *plugin,
                     const struct ltod_object *object) {
  const char *source = ltod_link_object_source(plugin->link, object);
  g_autofree char *output = g_path_get_basename(plugin->handover.output);
  if (!source)
    return g_strdup_printf("/%s.lto.o", output);
  g_autofree char *path = g_canonicalize_filename(source, "/");
  char *stem = strrchr(path, '/');
  *stem++ = '\0';
  char *extension = strrchr(stem, '.');
  if (extension && !g_str_has_suffix(stem, ")"))
    *extension = '\0';
  g_autofree char *name = g_strdup_printf("%s.lto.%s.o", output, stem);
  // Patterns go by the end of a name.
  size_t excess = MAX(strlen(name), NAME_MAX) - NAME_MAX;
  return g_strconcat(path, "/", name + excess, NULL);
}

// Through a descriptor, the directory has the same path in every link.
static int open_directory(struct plugin *plugin, struct error *err) {
  const char *path = cleanup_directory(&plugin->cleanup, plugin->arena, err);
  if (!path)
    return -1;
  int fd = open(path, O_PATH | O_CLOEXEC);
  if (fd < 0)
    return error_errno(err, "cannot open %s", path);
  plugin->alias_directory = arena_printf(plugin->arena, "/proc/self/fd/%d", fd);
  return 0;
}

const char *alias_object(struct plugin *plugin,
                         const struct ltod_object *object, const char *path,
                         struct error *err) {
  if (!plugin->alias_directory && open_directory(plugin, err) < 0)
    return NULL;
  g_autofree char *name = name_of(plugin, object);
  // The task tells apart modules of one name, and keeps their order.
  const char *alias = arena_printf(plugin->arena, "%s/%07u%s",
                                   plugin->alias_directory, object->task, name);
  g_autofree char *parent = g_path_get_dirname(alias);
  g_autofree char *here = g_get_current_dir();
  const char *target = g_path_is_absolute(path)
                           ? path
                           : arena_printf(plugin->arena, "%s/%s", here, path);
  if (g_mkdir_with_parents(parent, 0700) == 0 && symlink(target, alias) == 0)
    return alias;
  error_format(err, true, "cannot make a temporary name for %s", path);
  return NULL;
}
