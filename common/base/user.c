#include "common/base/user.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *absolute_variable(const char *name) {
  const char *value = g_getenv(name);
  return value && g_path_is_absolute(value) ? value : NULL;
}

static char *home_of_account(void) {
  struct passwd account;
  struct passwd *found = NULL;
  char buffer[16384];
  getpwuid_r(geteuid(), &account, buffer, sizeof buffer, &found);
  return g_strdup(found && g_path_is_absolute(found->pw_dir) ? found->pw_dir
                                                             : "/");
}

char *user_home_dir(void) {
  return g_strdup(absolute_variable("HOME")) ?: home_of_account();
}

static char *xdg_dir(const char *variable, const char *name) {
  if (absolute_variable(variable))
    return g_strdup(absolute_variable(variable));
  g_autofree char *home = user_home_dir();
  return g_build_filename(home, name, NULL);
}

char *user_config_dir(void) {
  return xdg_dir("XDG_CONFIG_HOME", ".config");
}

// The owner of the absolute `path`, or else of the nearest folder above it.
static uid_t owner_of(const char *path) {
  struct stat status = {0};
  g_autofree char *rest = g_strdup(path);
  for (char *end; stat(rest, &status) < 0 && (end = strrchr(rest, '/'));)
    *end = '\0';
  return status.st_uid;
}

char *user_cache_dir(void) {
  g_autofree char *dir = xdg_dir("XDG_CACHE_HOME", ".cache");
  if (geteuid() != 0 || owner_of(dir) == 0)
    return g_steal_pointer(&dir);
  g_autofree char *home = home_of_account();
  return g_build_filename(home, ".cache", NULL);
}

bool user_would_intrude(const char *path) {
  uid_t owner = geteuid() == 0 ? owner_of(path) : 0;
  if (owner == 0)
    return false;
  // Root in a container often works in a mounted folder that is not its own.
  g_autofree char *home = user_home_dir();
  g_autofree char *inside = g_strconcat(home, "/", NULL);
  return g_str_has_prefix(path, inside) ||
         g_ascii_strtoull(g_getenv("SUDO_UID") ?: "", NULL, 10) == owner;
}
