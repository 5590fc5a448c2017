#include "common/settings/install.h"

#include "common/base/proc.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>

// The program or shared library that this file was linked into.
static char *own_file(void) {
  static const char anchor;
  Dl_info info;
  struct link_map *map = NULL;
  bool shared = dladdr1(&anchor, &info, (void **)&map, RTLD_DL_LINKMAP) &&
                map && *map->l_name;
  return realpath(shared ? map->l_name : proc_own_program(), NULL);
}

char *install_path(const char *part) {
  // The root is the nearest directory above us that has lib/ltod in it.
  g_autofree char *file = own_file();
  for (char *end = NULL; file && (end = strrchr(file, '/'));) {
    *end = '\0';
    g_autofree char *mark = g_strconcat(file, "/lib/ltod", NULL);
    if (g_file_test(mark, G_FILE_TEST_IS_DIR))
      return g_strconcat(file, "/", part, NULL);
  }
  return g_build_filename(LTOD_PREFIX, part, NULL);
}

struct digest install_identity(void) {
  static const char *const parts[] = {INSTALL_DAEMON, INSTALL_WORKER};
  struct hasher hasher;
  hasher_init(&hasher, "installation");
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    g_autofree char *path = install_path(parts[i]);
    struct stat status;
    if (stat(path, &status) < 0)
      continue;
    hasher_add_number(&hasher, status.st_ino);
    hasher_add_number(&hasher, (uint64_t)status.st_size);
    hasher_add_number(&hasher, (uint64_t)status.st_mtim.tv_sec);
    hasher_add_number(&hasher, (uint64_t)status.st_mtim.tv_nsec);
  }
  return hasher_finish(&hasher);
}
