// The content that a link may have to send: its inputs and the files that it
// names. A thread computes the inputs' ids while the linker goes on reading.
#pragma once

#include "common/base/digest.h"
#include "common/base/error.h"

struct blobs;

struct content {
  const char *name;
  struct span data; // Often a mapping, so another process can change it.
  // Private to blobs.c.
  struct digest id;
  int state;
  struct content *next;
};

// `use_sha256` is for a shared server, which trusts no fingerprint.
struct blobs *blobs_new(bool use_sha256);
void blobs_free(struct blobs *blobs); // Accepts NULL.

// Starts to compute the id of `content`, which must outlive `blobs`.
void blobs_prepare(struct blobs *blobs, struct content *content);

// Computes in this thread what the other has not begun.
void blobs_help(struct blobs *blobs, struct content *content);

// Returns the id of `content`, which from then on can be sent.
struct digest blobs_offer(struct blobs *blobs, struct content *content);

// Returns the lz4 frame of offered content, or NULL. It fails if the content no
// longer has that id.
GBytes *blobs_pack(struct blobs *blobs, const struct digest *id,
                   struct error *err);
