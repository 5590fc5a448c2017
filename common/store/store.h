// The store: entries named by a digest, one file each, shared by the daemon and
// its workers. An entry is written whole or not at all and is checked on every
// read; one that fails the check is removed, so it is a miss that heals.
//
//   entry  = payload meta footer
//   footer = key[32] payload-size[8] meta-size[8] checksum[16] magic[8]
//
// The payload comes first so that a linker can read an object in place. The
// payloads of all other kinds are zstd frames. The checksum is XXH3-128 over
// all that precedes it, and the magic holds the format's version and the kind.
#pragma once

#include "common/settings/cache_dir.h"

G_BEGIN_DECLS

// The number is in each entry's footer, so new kinds go at the end.
enum entry_kind {
  ENTRY_BLOB,    // An input, by its id.
  ENTRY_SUMMARY, // What a thin link reads of a module.
  ENTRY_OBJECT,  // The result of a job: the backend cache.
  ENTRY_MODULE,  // An object with placeholders: the module cache.
  ENTRY_LINK,    // The link cache.
  ENTRY_IMPORTS, // What a backend imported when it last ran.
  ENTRY_PROFILE, // A parsed profile.
  ENTRY_COSTS,   // What modules have cost to compile.
  ENTRY_KIND_COUNT,
};

// Any thread may use a store.
struct store {
  struct cache_dir dir;
  uint64_t *read_bytes;  // If set, it grows before memory is spent on an entry.
  GHashTable *in_memory; // Entries by name, after store_keep_in_memory.
};

struct entry {
  GBytes *payload;
  GBytes *meta;
};

int store_open(struct store *store, const char *dir, struct error *err);
void store_fini(struct store *store);

// Has store_put keep entries in memory and make no file, for a process that has
// one thread and does one job. store_get finds them, and those in files.
void store_keep_in_memory(struct store *store);

// On a full disk, this evicts the oldest entries, even those that are pinned.
int store_put(struct store *store, enum entry_kind kind,
              const struct digest *key, struct span payload, struct span meta,
              struct error *err);

// On a hit, the caller owns `entry`.
bool store_get(struct store *store, enum entry_kind kind,
               const struct digest *key, struct entry *entry);
void entry_fini(struct entry *entry); // Accepts a zeroed entry.
#define auto_entry __attribute__((cleanup(entry_fini))) struct entry

// Adds to `read_bytes` an entry that was read earlier, and is used again.
void store_count_read(const struct store *store, uint64_t bytes);

// Whether there is a file for the entry. It may still be damaged.
bool store_has(const struct store *store, enum entry_kind kind,
               const struct digest *key);

// Checks an entry without counting that as a use. Returns true if it is gone.
bool store_remove_if_damaged(struct store *store, enum entry_kind kind,
                             const struct digest *key);

// A path relative to the store's place.
struct entry_name {
  char text[16 + sizeof(struct digest_text)];
};

const char *store_folder(enum entry_kind kind);
struct entry_name store_name(enum entry_kind kind, const struct digest *key);

// Checks the bytes of an entry's file and finds its parts.
bool store_parse(struct span file, enum entry_kind kind,
                 const struct digest *key, struct span *payload,
                 struct span *meta);

// Files in these folders are not entries. Staged files are being written; the
// function cache's files may be removed whole at any time.
#define STORE_STAGING "staging"
#define STORE_FRAGMENTS "fragments"

G_END_DECLS
