// Fetches blobs and files from a link's client.
#pragma once

#include "common/wire/messages.h"
#include "daemon/loop/background.h"

struct link;

struct uploads {
  GHashTable *blobs; // Asked for, and not yet received.
  GHashTable *names; // Asked for. The value is the file once it is known.
  LIST(struct file) files;
  size_t outstanding; // Blobs and names that are not ready yet.
  size_t storing;     // Blobs that have come, but are not in the store yet.
  GQueue waiters;
};

void uploads_init(struct uploads *uploads);
void uploads_fini(struct uploads *uploads);

// Asks the client for what is wanted, and calls `then` once it is all there,
// unless the link has finished. That may be at once.
void uploads_fetch(struct link *link, const struct want *want,
                   background_fn *then, void *context);

// The file that the client has given for a name, or NULL.
const struct file *uploads_file(const struct link *link, const char *name);

int uploads_receive(struct link *link, const struct frame *frame,
                    struct error *err);
