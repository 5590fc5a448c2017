// One thin client's connection, from the handshake to its end.
#pragma once

#include "common/settings/cache_dir.h"
#include "common/tls/tls.h"

// What all connections share.
struct gateway {
  SSL_CTX *tls;
  const char *tokens_path; // Read for each connection, so edits apply at once.
  struct cache_dir cache;
};

// Runs in a process of its own, and ends that process. `address` is the
// client's. Closes `admitted_fd` once the client has shown a valid token.
G_GNUC_NORETURN void session_run(const struct gateway *gateway, int fd,
                                 const char *address, int admitted_fd);
