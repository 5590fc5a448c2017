#include "proto/base/place.h"

#include "proto/base/io.h"
#include "proto/base/proc.h"
#include "proto/base/user.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static int check_private(int fd, const char *path, struct error *err) {
  struct stat status;
  if (fstat(fd, &status) < 0)
    return error_errno(err, "cannot examine %s", path);
  if (status.st_uid != geteuid()) {
    errno = EPERM;
    return error_set(err, "%s belongs to another user", path);
  }
  if ((status.st_mode & 077) && fchmod(fd, 0700) < 0)
    return error_errno(err, "cannot make %s private", path);
  return 0;
}

int place_open(struct place *place, const char *dir, bool create,
               struct error *err) {
  *place = (struct place){.fd = -1};
  g_autofree char *path = g_build_filename(dir, PLACE_LAYOUT, NULL);
  int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  auto_fd fd = open(path, flags);
  if (fd < 0 && errno == ENOENT && create) {
    if (user_would_intrude(path)) {
      errno = EPERM;
      return error_set(err, "root will not make %s in another user's folder", path);
    }
    if (g_mkdir_with_parents(path, 0700) == 0)
      fd = open(path, flags);
  }
  if (fd < 0)
    return error_errno(err, "cannot open the cache %s", path);
  if (check_private(fd, path, err) < 0)
    return -1;
  *place = (struct place){g_steal_pointer(&path), g_steal_fd(&fd)};
  return 0;
}

void place_fini(struct place *place) {
  io_close(&place->fd);
  g_free(place->path);
  *place = (struct place){.fd = -1};
}

struct sockaddr_un place_socket(const struct place *place) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (proc_has_self() || strlen(place->path) + sizeof "/socket" > sizeof address.sun_path)
    g_snprintf(address.sun_path, sizeof address.sun_path,
             "/proc/self/fd/%d/socket", place->fd);
  else
    g_snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", place->path);
  return address;
}

static struct ucred peer_of(int fd) {
  struct ucred peer = {.uid = (uid_t)-1};
  socklen_t size = sizeof peer;
  getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer;
}

bool place_peer_is_owner(int fd) {
  return peer_of(fd).uid == geteuid();
}

pid_t place_peer_pid(int fd) {
  return peer_of(fd).pid;
}

int place_connect(const struct place *place, struct error *err) {
  struct sockaddr_un address = place_socket(place);
  auto_fd fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0 || TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address,
                                           sizeof address)) < 0)
    return error_errno(err, "cannot reach the daemon of %s", place->path);
  if (!place_peer_is_owner(fd)) {
    errno = EPERM;
    return error_set(err, "the daemon of %s runs as another user", place->path);
  }
  return g_steal_fd(&fd);
}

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
