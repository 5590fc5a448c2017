// Where a cache keeps its files and its daemon's socket, and where the parts of
// an installation lie.
#pragma once

#include "proto/base/digest.h"
#include "proto/base/error.h"

#include <sys/types.h>
#include <sys/un.h>

G_BEGIN_DECLS

// Everything is under <dir>/v1. The name is the layout's version, and only the
// owner can enter, whatever the mode of <dir>.
#define PLACE_LAYOUT "v1"
struct place {
  char *path;
  int fd;
};

// Fails with errno ENOENT if there is none and `create` is false. Refuses a
// directory that belongs to another user.
int place_open(struct place *place, const char *dir, bool create,
               struct error *err);
void place_fini(struct place *place);

// The socket's address. With /proc it goes through `fd`, so that any length of
// path works.
struct sockaddr_un place_socket(const struct place *place);

// Connects to the daemon, and checks that it runs as this user. Returns the
// descriptor. If none runs, errno is ENOENT or ECONNREFUSED.
int place_connect(const struct place *place, struct error *err);

// Whether the other end of a Unix socket runs as this user.
bool place_peer_is_owner(int fd);
pid_t place_peer_pid(int fd); // 0 if it is outside this process's namespace.

// An installation has bin/ and lib/ltod/, as the build tree does.
#define INSTALL_DAEMON "lib/ltod/ltod-daemon"
#define INSTALL_WORKER "lib/ltod/ltod-worker"
#define INSTALL_PLUGIN "lib/ltod/ltod-plugin.so"

// The path of a part of the installation that holds this code. Free it.
char *install_path(const char *part);

// Changes when the daemon or the worker is replaced.
struct digest install_identity(void);

G_END_DECLS
