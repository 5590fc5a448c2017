// Segments are read with pread and never mapped, so a truncated file or a full
// disk cannot raise a signal.
#include "common/store/fragments.h"

#include "common/base/io.h"
#include "common/store/usage.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <zstd.h>

#define SEGMENT_PREFIX "v1-"
#define COMPRESSED_BIT 0x80000000U

enum {
  WINDOW_SLOTS = 64,
  // Indexes start small, for small projects, and grow fourfold.
  FIRST_INDEX_BITS = 13,
  LAST_INDEX_BITS = 18,
  SEGMENT_MAX_BYTES = 64 << 20,
  // A miss reads each of these. Older segments wait for eviction.
  OPEN_SEGMENTS = 16,
  // How long a segment may go unnoticed after it is added or removed.
  RESCAN_INTERVAL_US = 250000,
  COMPRESS_FROM_BYTES = 192,
  ANNOUNCE_BYTES = 32 << 10, // Records are too small to announce one by one.
};

struct slot {
  uint32_t tag;
  uint32_t offset;
};

struct window {
  off_t offset;
  uint32_t tag;
  struct slot slots[WINDOW_SLOTS];
};

struct head {
  uint8_t seal[16];
  uint32_t size;
};

struct segment {
  int fd;
  uint32_t number;
  bool touched;
};

struct fragments {
  struct store *store;
  struct segment segments[OPEN_SEGMENTS]; // Newest first.
  size_t segment_count;
  uint32_t next_number;
  int64_t rescan_at_us;
  size_t announced_bytes; // And not yet written.
  ZSTD_CCtx *compressor;
  ZSTD_DCtx *decompressor;
};

struct fragments *fragments_new(struct store *store) {
  struct fragments *fragments = g_new0(struct fragments, 1);
  fragments->store = store;
  fragments->compressor = ZSTD_createCCtx();
  fragments->decompressor = ZSTD_createDCtx();
  return fragments;
}

static void close_segments(struct fragments *fragments) {
  while (fragments->segment_count)
    close(fragments->segments[--fragments->segment_count].fd);
}

void fragments_free(struct fragments *fragments) {
  if (!fragments)
    return;
  close_segments(fragments);
  ZSTD_freeCCtx(fragments->compressor);
  ZSTD_freeDCtx(fragments->decompressor);
  g_free(fragments);
}

void fragments_refresh(struct fragments *fragments) {
  if (!fragments)
    return;
  close_segments(fragments);
  fragments->announced_bytes = 0;
}

static void announce(struct fragments *fragments, size_t bytes) {
  if (bytes > fragments->announced_bytes) {
    usage_add(fragments->store, bytes + ANNOUNCE_BYTES);
    fragments->announced_bytes += bytes + ANNOUNCE_BYTES;
  }
  fragments->announced_bytes -= bytes;
}

static size_t home_slots(uint32_t number) {
  return (size_t)1 << MIN(FIRST_INDEX_BITS + (2 * (size_t)number),
                          LAST_INDEX_BITS);
}

static off_t index_bytes(uint32_t number) {
  return (off_t)((home_slots(number) + WINDOW_SLOTS) * sizeof(struct slot));
}

static int open_segment(const struct fragments *fragments, uint32_t number,
                        int flags) {
  g_autofree char *name =
      g_strdup_printf(STORE_FRAGMENTS "/" SEGMENT_PREFIX "%u", number);
  return openat(fragments->store->dir.fd, name, O_RDWR | O_CLOEXEC | flags,
                0600);
}

static int is_segment(const struct dirent *entry) {
  return g_str_has_prefix(entry->d_name, SEGMENT_PREFIX);
}

static void adopt_segment(struct fragments *fragments, const char *name) {
  guint64 number = 0;
  if (fragments->segment_count == OPEN_SEGMENTS ||
      !g_ascii_string_to_unsigned(name + strlen(SEGMENT_PREFIX), 10, 0,
                                  G_MAXINT32, &number, NULL))
    return;
  fragments->next_number = MAX(fragments->next_number, number + 1);
  int fd = open_segment(fragments, number, 0);
  if (fd >= 0)
    fragments->segments[fragments->segment_count++] =
        (struct segment){.fd = fd, .number = number};
}

static void rescan(struct fragments *fragments) {
  close_segments(fragments);
  fragments->next_number = 0;
  fragments->rescan_at_us = g_get_monotonic_time() + RESCAN_INTERVAL_US;
  struct dirent **entries = NULL;
  int count = scandirat(fragments->store->dir.fd, STORE_FRAGMENTS, &entries,
                        is_segment, versionsort);
  while (count-- > 0) {
    adopt_segment(fragments, entries[count]->d_name);
    free(entries[count]);
  }
  free((void *)entries);
}

static void rescan_if_due(struct fragments *fragments) {
  if (!fragments->segment_count ||
      g_get_monotonic_time() >= fragments->rescan_at_us)
    rescan(fragments);
}

// Workers that find a segment full at the same time all pick the same number.
static void add_segment(struct fragments *fragments) {
  mkdirat(fragments->store->dir.fd, STORE_FRAGMENTS, 0700);
  int fd = open_segment(fragments, fragments->next_number, O_CREAT);
  io_close(&fd);
  rescan(fragments);
}

// Extends a new or truncated segment. Writing the index's last byte, unlike
// ftruncate, cannot cut off a record that another worker has just added.
static bool make_index(struct fragments *fragments,
                       const struct segment *segment) {
  off_t size = index_bytes(segment->number);
  usage_add(fragments->store, size);
  return pwrite(segment->fd, "", 1, size - 1) == 1;
}

static bool read_at(int fd, void *data, size_t size, off_t offset) {
  return pread(fd, data, size, offset) == (ssize_t)size;
}

static bool read_window(const struct segment *segment, const struct digest *key,
                        struct window *window) {
  uint32_t words[2];
  memcpy(words, key->bytes, sizeof words);
  size_t home = GUINT32_FROM_LE(words[0]) % home_slots(segment->number);
  window->offset = (off_t)(home * sizeof(struct slot));
  window->tag = words[1];
  return read_at(segment->fd, window->slots, sizeof window->slots,
                 window->offset);
}

// The slot that has the window's tag, or else the first free one, or NULL.
static struct slot *find_slot(struct window *window) {
  for (size_t i = 0; i < WINDOW_SLOTS; i++)
    if (!window->slots[i].offset || window->slots[i].tag == window->tag)
      return &window->slots[i];
  return NULL;
}

static struct head make_head(const struct digest *key, struct span payload,
                             bool compressed) {
  struct head head = {
      .size = GUINT32_TO_LE(payload.size | (compressed ? COMPRESSED_BIT : 0))};
  struct {
    struct digest key, payload;
    uint32_t size;
  } sealed = {*key, digest_fingerprint(payload), head.size};
  struct digest seal = digest_fingerprint(span_of(&sealed, sizeof sealed));
  memcpy(head.seal, seal.bytes, sizeof head.seal);
  return head;
}

static GBytes *expand(struct fragments *fragments, struct span frame) {
  size_t size = ZSTD_getFrameContentSize(frame.data, frame.size);
  if (size > FRAGMENT_MAX_BYTES)
    return NULL;
  g_autofree void *value = g_malloc(size);
  size_t actual = ZSTD_decompressDCtx(fragments->decompressor, value, size,
                                      frame.data, frame.size);
  return actual == size ? g_bytes_new_take(g_steal_pointer(&value), size)
                        : NULL;
}

static GBytes *read_record(struct fragments *fragments, int fd, off_t offset,
                           const struct digest *key) {
  struct head head;
  if (!read_at(fd, &head, sizeof head, offset))
    return NULL;
  bool compressed = GUINT32_FROM_LE(head.size) & COMPRESSED_BIT;
  size_t size = GUINT32_FROM_LE(head.size) & ~COMPRESSED_BIT;
  if (size > FRAGMENT_MAX_BYTES)
    return NULL;
  g_autofree void *payload = g_malloc(size);
  if (!read_at(fd, payload, size, offset + (off_t)sizeof head))
    return NULL;
  struct head expected = make_head(key, span_of(payload, size), compressed);
  if (memcmp(&head, &expected, sizeof head) != 0)
    return NULL;
  return compressed ? expand(fragments, span_of(payload, size))
                    : g_bytes_new_take(g_steal_pointer(&payload), size);
}

static GBytes *get_from(struct fragments *fragments, struct segment *segment,
                        const struct digest *key) {
  struct window window;
  const struct slot *slot =
      read_window(segment, key, &window) ? find_slot(&window) : NULL;
  if (!slot || !slot->offset)
    return NULL;
  GBytes *value =
      read_record(fragments, segment->fd, GUINT32_FROM_LE(slot->offset), key);
  if (value && !segment->touched) { // Eviction goes by the time stamp.
    futimens(segment->fd, NULL);
    segment->touched = true;
  }
  return value;
}

GBytes *fragments_get(struct fragments *fragments, const struct digest *key) {
  if (!fragments)
    return NULL;
  rescan_if_due(fragments);
  GBytes *value = NULL;
  for (size_t i = 0; i < fragments->segment_count && !value; i++)
    value = get_from(fragments, &fragments->segments[i], key);
  return value;
}

// Returns false if the newest segment has no room. A new segment would
// not cure a failed write, so that only drops the record.
static bool append(struct fragments *fragments, const struct digest *key,
                   struct head head, struct span payload) {
  const struct segment *segment = &fragments->segments[0];
  struct window window;
  if (!fragments->segment_count)
    return false;
  off_t end = lseek(segment->fd, 0, SEEK_END);
  if (end < index_bytes(segment->number) && !make_index(fragments, segment))
    return true;
  struct slot *slot =
      read_window(segment, key, &window) ? find_slot(&window) : NULL;
  if (!slot || end > SEGMENT_MAX_BYTES)
    return false;

  struct iovec parts[] = {{&head, sizeof head},
                          {(void *)payload.data, payload.size}};
  ssize_t size = (ssize_t)(sizeof head + payload.size);
  announce(fragments, size);
  if (pwritev2(segment->fd, parts, G_N_ELEMENTS(parts), -1, RWF_APPEND) != size)
    return true;
  // Another worker may have appended first.
  off_t offset = lseek(segment->fd, 0, SEEK_CUR) - size;
  *slot = (struct slot){window.tag, GUINT32_TO_LE(offset)};
  off_t place = window.offset + ((char *)slot - (char *)window.slots);
  TEMP_FAILURE_RETRY(pwrite(segment->fd, slot, sizeof *slot, place));
  return true;
}

void fragments_put(struct fragments *fragments, const struct digest *key,
                   struct span value) {
  if (!fragments || value.size > FRAGMENT_MAX_BYTES)
    return;
  g_autofree void *frame = NULL;
  bool compressed = false;
  if (value.size >= COMPRESS_FROM_BYTES) {
    // With no more room than the value takes, this fails unless it pays.
    frame = g_malloc(value.size);
    size_t size = ZSTD_compressCCtx(fragments->compressor, frame, value.size,
                                    value.data, value.size, 1);
    compressed = !ZSTD_isError(size);
    if (compressed)
      value = span_of(frame, size);
  }
  struct head head = make_head(key, value, compressed);
  rescan_if_due(fragments);
  if (!append(fragments, key, head, value)) {
    add_segment(fragments);
    append(fragments, key, head, value);
  }
}
