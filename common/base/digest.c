#include "common/base/digest.h"

#include <nettle/base16.h>
#include <xxhash.h>
#ifdef __x86_64__
#include <xxh_x86dispatch.h> // Selects the widest vectors that the CPU has.
#endif

enum { FINGERPRINT_BYTES = sizeof(XXH128_canonical_t) };

static const struct digest none;

struct digest digest_of(struct span data) {
  struct hasher hasher;
  sha256_init(&hasher.state);
  if (data.size)
    sha256_update(&hasher.state, data.size, data.data);
  return hasher_finish(&hasher);
}

struct digest digest_fingerprint(struct span data) {
  XXH128_canonical_t hash;
  XXH128_canonicalFromHash(&hash, XXH3_128bits(data.data, data.size));
  struct digest digest = none;
  memcpy(digest.bytes, hash.digest, FINGERPRINT_BYTES);
  return digest;
}

bool digest_is_fingerprint(const struct digest *digest) {
  return memcmp(digest->bytes + FINGERPRINT_BYTES, none.bytes,
                sizeof none.bytes - FINGERPRINT_BYTES) == 0;
}

bool digest_matches(const struct digest *id, struct span data) {
  struct digest actual =
      digest_is_fingerprint(id) ? digest_fingerprint(data) : digest_of(data);
  return digest_equal(id, &actual);
}

bool digest_is_set(const struct digest *digest) {
  return !digest_equal(digest, &none);
}

struct digest_text digest_hex(const struct digest *digest) {
  struct digest_text hex = {0};
  base16_encode_update(hex.text, sizeof digest->bytes, digest->bytes);
  return hex;
}

bool digest_parse(const char *hex, struct digest *out) {
  struct base16_decode_ctx decoder;
  size_t size = 0;
  base16_decode_init(&decoder);
  return strlen(hex) == 2 * sizeof out->bytes &&
         base16_decode_update(&decoder, &size, out->bytes, strlen(hex), hex) &&
         size == sizeof out->bytes;
}

guint digest_hash(gconstpointer digest) {
  guint hash;
  memcpy(&hash, digest, sizeof hash);
  return hash;
}

gboolean digest_equal(gconstpointer a, gconstpointer b) {
  return memcmp(a, b, sizeof(struct digest)) == 0;
}

void hasher_init(struct hasher *hasher, const char *purpose) {
  sha256_init(&hasher->state);
  hasher_add_text(hasher, purpose);
}

void hasher_add(struct hasher *hasher, struct span data) {
  hasher_add_number(hasher, data.size);
  if (data.size)
    sha256_update(&hasher->state, data.size, data.data);
}

void hasher_add_text(struct hasher *hasher, const char *text) {
  hasher_add(hasher, span_of_text(text ? text : ""));
}

void hasher_add_number(struct hasher *hasher, uint64_t number) {
  uint64_t bytes = GUINT64_TO_LE(number);
  sha256_update(&hasher->state, sizeof bytes, (const uint8_t *)&bytes);
}

void hasher_add_digest(struct hasher *hasher, const struct digest *digest) {
  sha256_update(&hasher->state, sizeof digest->bytes, digest->bytes);
}

struct digest hasher_finish(struct hasher *hasher) {
  struct digest digest;
  sha256_digest(&hasher->state, sizeof digest.bytes, digest.bytes);
  return digest;
}
