#include "common/settings/cache_dir.h"

#include "common/base/io.h"
#include "common/base/proc.h"
#include "common/base/user.h"

#include <errno.h>
#include <fcntl.h>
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

int cache_dir_open(struct cache_dir *cache, const char *dir, bool create,
                   struct error *err) {
  *cache = (struct cache_dir){.fd = -1};
  g_autofree char *path = g_build_filename(dir, CACHE_DIR_LAYOUT, NULL);
  int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  auto_fd fd = open(path, flags);
  if (fd < 0 && errno == ENOENT && create) {
    if (user_would_intrude(path)) {
      errno = EPERM;
      return error_set(err, "root will not make %s in another user's folder",
                       path);
    }
    if (g_mkdir_with_parents(path, 0700) == 0)
      fd = open(path, flags);
  }
  if (fd < 0)
    return error_errno(err, "cannot open the cache %s", path);
  if (check_private(fd, path, err) < 0)
    return -1;
  *cache = (struct cache_dir){g_steal_pointer(&path), g_steal_fd(&fd)};
  return 0;
}

void cache_dir_fini(struct cache_dir *cache) {
  io_close(&cache->fd);
  g_free(cache->path);
  *cache = (struct cache_dir){.fd = -1};
}

struct sockaddr_un cache_dir_socket(const struct cache_dir *cache) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (proc_has_self() ||
      strlen(cache->path) + sizeof "/socket" > sizeof address.sun_path)
    g_snprintf(address.sun_path, sizeof address.sun_path,
               "/proc/self/fd/%d/socket", cache->fd);
  else
    g_snprintf(address.sun_path, sizeof address.sun_path, "%s/socket",
               cache->path);
  return address;
}

static struct ucred peer_of(int fd) {
  struct ucred peer = {.uid = (uid_t)-1};
  socklen_t size = sizeof peer;
  getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer;
}

bool socket_peer_is_owner(int fd) {
  return peer_of(fd).uid == geteuid();
}

pid_t socket_peer_pid(int fd) {
  return peer_of(fd).pid;
}

int cache_dir_connect(const struct cache_dir *cache, struct error *err) {
  struct sockaddr_un address = cache_dir_socket(cache);
  auto_fd fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0 || TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address,
                                           sizeof address)) < 0)
    return error_errno(err, "cannot reach the daemon of %s", cache->path);
  if (!socket_peer_is_owner(fd)) {
    errno = EPERM;
    return error_set(err, "the daemon of %s runs as another user", cache->path);
  }
  return g_steal_fd(&fd);
}
