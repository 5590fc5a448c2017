// The way to a daemon: the cache's own, a shared server, or a private one.
#pragma once

#include "common/settings/settings.h"

#include <sys/types.h>

// A daemon reports progress every second. One that is silent for this long has
// failed.
enum { CONNECTION_SILENCE_S = 120 };

struct connection {
  const struct settings *settings;
  int fd;             // -1 unless connected.
  int ready_fd;       // From a daemon that is starting, or -1.
  pid_t child;        // The relay or the private daemon, or 0.
  const char *output; // A private daemon's store may have to lie beside it.
  uint32_t losses;    // Of daemons that died during a request.
  bool is_private;
  bool is_useless;    // The daemon cannot be reached, and is tried no more.
  bool wants_lasting; // For `ltod start`: a daemon that no link has started.
  bool is_welcome;
};

void connection_init(struct connection *connection,
                     const struct settings *settings);
void connection_close(struct connection *connection);

// Connects or starts the daemon without waiting for it, so that its start
// overlaps the caller's work. A failure shows in connection_establish.
void connection_begin(struct connection *connection);

// Waits until `fd` can take a request. Does nothing if it already can.
int connection_establish(struct connection *connection, struct error *err);

// If the cache's daemon has died, and not too often, this closes the connection
// so that it leads to the next one.
bool connection_renew_if_lost(struct connection *connection);

// Closes the connection. From now on it leads to a private daemon. Borrows
// `output`, the link's.
void connection_make_private(struct connection *connection, const char *output);

// Whether the daemon is a shared server.
bool connection_is_remote(const struct connection *connection);
