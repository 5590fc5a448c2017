#include "common/store/store.h"

#include "common/base/io.h"
#include "common/base/limits.h"
#include "common/store/listing.h"
#include "common/store/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

enum {
  FORMAT_VERSION = 1,
  MOST_WRITES = 3, // Another writer may take the room that we have made.
  // Reading an entry renews its time stamp, for eviction, this often at most.
  TOUCH_INTERVAL_S = 3600,
};

struct footer {
  struct digest key;
  uint64_t payload_size;
  uint64_t meta_size;
  XXH128_canonical_t checksum;
  char magic[8];
};

const char *store_folder(enum entry_kind kind) {
  static const char *const folders[] = {
      [ENTRY_BLOB] = "blobs",       [ENTRY_SUMMARY] = "summaries",
      [ENTRY_OBJECT] = "objects",   [ENTRY_MODULE] = "units",
      [ENTRY_LINK] = "links",       [ENTRY_IMPORTS] = "imports",
      [ENTRY_PROFILE] = "profiles", [ENTRY_COSTS] = "costs"};
  return folders[kind];
}

struct entry_name store_name(enum entry_kind kind, const struct digest *key) {
  struct entry_name name;
  struct digest_text hex = digest_hex(key);
  g_stpcpy(g_stpcpy(g_stpcpy(name.text, store_folder(kind)), "/"), hex.text);
  return name;
}

int store_open(struct store *store, const char *dir, struct error *err) {
  *store = (struct store){0};
  return cache_dir_open(&store->dir, dir, true, err);
}

void store_fini(struct store *store) {
  cache_dir_fini(&store->dir);
  g_clear_pointer(&store->in_memory, g_hash_table_unref);
}

static void entry_free(void *entry) {
  entry_fini(entry);
  g_free(entry);
}

void store_keep_in_memory(struct store *store) {
  store->in_memory =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
}

static struct footer make_footer(enum entry_kind kind, const struct digest *key,
                                 struct span payload, struct span meta) {
  struct footer footer = {
      .key = *key,
      .payload_size = GUINT64_TO_LE(payload.size),
      .meta_size = GUINT64_TO_LE(meta.size),
      .magic = {'l', 't', 'o', 'd', 0, 0, FORMAT_VERSION, (char)kind}};
  struct digest parts[] = {
      digest_fingerprint(payload), digest_fingerprint(meta),
      digest_fingerprint(span_of(&footer, offsetof(struct footer, checksum)))};
  struct digest sum = digest_fingerprint(span_of(parts, sizeof parts));
  memcpy(&footer.checksum, sum.bytes, sizeof footer.checksum);
  return footer;
}

bool store_parse(struct span file, enum entry_kind kind,
                 const struct digest *key, struct span *payload,
                 struct span *meta) {
  struct footer footer;
  if (file.size < sizeof footer)
    return false;
  size_t size = file.size - sizeof footer;
  memcpy(&footer, file.data + size, sizeof footer);
  size_t payload_size = GUINT64_FROM_LE(footer.payload_size);
  if (payload_size > size)
    return false;
  *payload = span_of(file.data, payload_size);
  *meta = span_of(file.data + payload_size, size - payload_size);
  struct footer expected = make_footer(kind, key, *payload, *meta);
  return memcmp(&footer, &expected, sizeof footer) == 0;
}

static void free_compressor(void *context) {
  ZSTD_freeCCtx(context);
}
static void free_decompressor(void *context) {
  ZSTD_freeDCtx(context);
}

static GBytes *compress(struct span data) {
  static GPrivate context = G_PRIVATE_INIT(free_compressor);
  if (!g_private_get(&context))
    g_private_set(&context, ZSTD_createCCtx());
  size_t capacity = ZSTD_compressBound(data.size);
  void *out = g_malloc(capacity);
  size_t size = ZSTD_compressCCtx(g_private_get(&context), out, capacity,
                                  data.data, data.size, 1);
  g_assert(!ZSTD_isError(size));
  return g_bytes_new_take(out, size);
}

void store_count_read(const struct store *store, uint64_t bytes) {
  if (store->read_bytes)
    __atomic_fetch_add(store->read_bytes, bytes, __ATOMIC_RELAXED);
}

static GBytes *decompress(const struct store *store, struct span frame) {
  static GPrivate context = G_PRIVATE_INIT(free_decompressor);
  if (!g_private_get(&context))
    g_private_set(&context, ZSTD_createDCtx());
  size_t size = ZSTD_getFrameContentSize(frame.data, frame.size);
  if (size > LIMIT_BLOB_BYTES)
    return NULL;
  store_count_read(store, size);
  g_autofree void *out = g_malloc(size);
  if (ZSTD_decompressDCtx(g_private_get(&context), out, size, frame.data,
                          frame.size) != size)
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&out), size);
}

// Folders are made when they are first needed, and again if a user removes one.
static bool make_missing_folder(const struct store *store, const char *folder) {
  return errno == ENOENT &&
         (mkdirat(store->dir.fd, folder, 0700) == 0 || errno == EEXIST);
}

static int stage(const struct store *store, const char *name) {
  int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
  int fd = openat(store->dir.fd, name, flags, 0600);
  if (fd < 0 && make_missing_folder(store, STORE_STAGING))
    fd = openat(store->dir.fd, name, flags, 0600);
  if (fd >= 0)
    flock(fd, LOCK_EX | LOCK_NB); // It shows that the file has a writer.
  return fd;
}

static bool publish(const struct store *store, const char *staged,
                    enum entry_kind kind, const char *name) {
  int dir = store->dir.fd;
  return renameat(dir, staged, dir, name) == 0 ||
         (make_missing_folder(store, store_folder(kind)) &&
          renameat(dir, staged, dir, name) == 0);
}

// There is no fsync: the checksum catches what a power cut leaves behind.
static bool write_entry(const struct store *store, enum entry_kind kind,
                        const char *name, struct span payload,
                        struct span tail) {
  g_autofree char *staged = g_strdup_printf(
      STORE_STAGING "/%d-%" G_GINT64_FORMAT, gettid(), g_get_real_time());
  auto_fd fd = stage(store, staged);
  if (fd >= 0 && io_write_all(fd, payload) == 0 &&
      io_write_all(fd, tail) == 0 && publish(store, staged, kind, name))
    return true;
  int cause = errno;
  unlinkat(store->dir.fd, staged, 0);
  errno = cause;
  return false;
}

// Frees room for `bytes` and more, unless the whole store is smaller than that.
static void make_room(const struct store *store, uint64_t bytes) {
  g_autoptr(arena_t) arena = arena_new();
  listing_remove_abandoned(store);
  g_autoptr(GArray) files = listing_new(store, arena);
  uint64_t total = listing_bytes(files);
  uint64_t wanted = total < bytes ? 0 : bytes + (total / 8);
  listing_sort(files);
  for (guint i = 0; i < files->len && wanted; i++) {
    const struct listed *file = &g_array_index(files, struct listed, i);
    // One that another writer has just removed has made room too.
    listed_remove(store, file);
    wanted -= MIN(wanted, file->bytes);
  }
}

int store_put(struct store *store, enum entry_kind kind,
              const struct digest *key, struct span payload, struct span meta,
              struct error *err) {
  struct entry_name name = store_name(kind, key);
  if (store->in_memory) {
    struct entry entry = {g_bytes_new(payload.data, payload.size),
                          g_bytes_new(meta.data, meta.size)};
    g_hash_table_insert(store->in_memory, g_strdup(name.text),
                        g_memdup2(&entry, sizeof entry));
    return 0;
  }
  g_autoptr(GBytes) packed = kind == ENTRY_OBJECT ? NULL : compress(payload);
  if (packed)
    payload = span_of_bytes(packed);
  struct footer footer = make_footer(kind, key, payload, meta);
  g_autoptr(GByteArray) tail = g_byte_array_new();
  span_append(tail, meta);
  span_append(tail, span_of(&footer, sizeof footer));

  size_t size = payload.size + tail->len;
  usage_add(store, size);
  for (int tries = 1;
       !write_entry(store, kind, name.text, payload, span_of_array(tail));
       tries++) {
    if ((errno != ENOSPC && errno != EDQUOT) || tries == MOST_WRITES)
      return error_errno(err, "cannot write %s/%s", store->dir.path, name.text);
    make_room(store, size);
  }
  return 0;
}

static bool read_entry(struct store *store, enum entry_kind kind,
                       const struct digest *key, bool is_use,
                       struct entry *entry) {
  *entry = (struct entry){0};
  struct entry_name name = store_name(kind, key);
  const struct entry *kept =
      store->in_memory ? g_hash_table_lookup(store->in_memory, name.text)
                       : NULL;
  if (kept) {
    *entry =
        (struct entry){g_bytes_ref(kept->payload), g_bytes_ref(kept->meta)};
    return true;
  }
  auto_fd fd = openat(store->dir.fd, name.text, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (fd < 0 || fstat(fd, &status) < 0)
    return false;
  if (kind == ENTRY_OBJECT)
    store_count_read(store, (uint64_t)status.st_size);
  // A copy, unlike a mapping, cannot change after it has been checked.
  g_autoptr(GBytes) file = io_read_fd(fd);
  if (!file)
    return false;
  struct span payload;
  struct span meta;
  if (store_parse(span_of_bytes(file), kind, key, &payload, &meta))
    entry->payload = kind == ENTRY_OBJECT
                         ? g_bytes_new_from_bytes(file, 0, payload.size)
                         : decompress(store, payload);
  if (!entry->payload) {
    unlinkat(store->dir.fd, name.text, 0);
    return false;
  }
  entry->meta = g_bytes_new_from_bytes(file, payload.size, meta.size);
  if (is_use && time(NULL) - status.st_mtime > TOUCH_INTERVAL_S)
    futimens(fd, NULL);
  return true;
}

bool store_get(struct store *store, enum entry_kind kind,
               const struct digest *key, struct entry *entry) {
  return read_entry(store, kind, key, true, entry);
}

bool store_remove_if_damaged(struct store *store, enum entry_kind kind,
                             const struct digest *key) {
  auto_entry entry = {0};
  return !read_entry(store, kind, key, false, &entry) &&
         !store_has(store, kind, key);
}

void entry_fini(struct entry *entry) {
  g_clear_pointer(&entry->payload, g_bytes_unref);
  g_clear_pointer(&entry->meta, g_bytes_unref);
}

bool store_has(const struct store *store, enum entry_kind kind,
               const struct digest *key) {
  struct entry_name name = store_name(kind, key);
  return faccessat(store->dir.fd, name.text, F_OK, 0) == 0;
}
