// The folder in which a cache keeps its files and its daemon's socket.
#pragma once

#include "common/base/digest.h"
#include "common/base/error.h"

#include <sys/types.h>
#include <sys/un.h>

G_BEGIN_DECLS

// Everything is under <dir>/v1. The name is the layout's version, and only the
// owner can enter, whatever the mode of <dir>.
#define CACHE_DIR_LAYOUT "v1"
struct cache_dir {
  char *path;
  int fd;
};

// Fails with errno ENOENT if there is none and `create` is false. Refuses a
// directory that belongs to another user.
int cache_dir_open(struct cache_dir *cache, const char *dir, bool create,
                   struct error *err);
void cache_dir_fini(struct cache_dir *cache);

// The socket's address. With /proc it goes through `fd`, so that any length of
// path works.
struct sockaddr_un cache_dir_socket(const struct cache_dir *cache);

// Connects to the daemon, and checks that it runs as this user. Returns the
// descriptor. If none runs, errno is ENOENT or ECONNREFUSED.
int cache_dir_connect(const struct cache_dir *cache, struct error *err);

// Whether the other end of a Unix socket runs as this user.
bool socket_peer_is_owner(int fd);
pid_t socket_peer_pid(int fd); // 0 if it is outside this process's namespace.

G_END_DECLS
