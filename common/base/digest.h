// Names for content: SHA-256 for every key, and a much faster fingerprint for
// input files whose sender is trusted.
#pragma once

#include "common/base/span.h"

#include <nettle/sha2.h>

G_BEGIN_DECLS

struct digest {
  uint8_t bytes[SHA256_DIGEST_SIZE];
};

struct digest_text {
  char text[(2 * SHA256_DIGEST_SIZE) + 1];
};

struct digest digest_of(struct span data);

// XXH3-128 of `data`, then sixteen zero bytes. It resists accidents but not
// attackers, so a shared server takes none.
struct digest digest_fingerprint(struct span data);
bool digest_is_fingerprint(const struct digest *digest);

// Whether `id` is the SHA-256 or the fingerprint of `data`.
bool digest_matches(const struct digest *id, struct span data);

// All zero stands for "none".
bool digest_is_set(const struct digest *digest);

struct digest_text digest_hex(const struct digest *digest);
bool digest_parse(const char *hex, struct digest *out);

// These fit GHashTable, with pointers to digests as keys.
guint digest_hash(gconstpointer digest);
gboolean digest_equal(gconstpointer a, gconstpointer b);

// Builds a key from parts. Each part is framed, so parts cannot run together.
struct hasher {
  struct sha256_ctx state;
};

// `purpose` keeps keys of different kinds apart.
void hasher_init(struct hasher *hasher, const char *purpose);
void hasher_add(struct hasher *hasher, struct span data);
void hasher_add_text(struct hasher *hasher, const char *text);
void hasher_add_number(struct hasher *hasher, uint64_t number);
void hasher_add_digest(struct hasher *hasher, const struct digest *digest);
struct digest hasher_finish(struct hasher *hasher);

G_END_DECLS
