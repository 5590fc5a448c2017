#include "common/records/record_file.h"

#include "common/base/io.h"
#include "common/base/limits.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

// Four bytes of zstd can stand for 128 KiB, and no more.
enum { MAX_RATIO = 32768 };

static const char magic[8] = {'l', 't', 'o', 'd', 'r', 'e', 'c', '1'};

GBytes *record_file_encode(const struct schema *schema, const void *record) {
  g_autoptr(GBytes) bytes = record_encode(schema, record);
  struct span plain = span_of_bytes(bytes);
  size_t room = ZSTD_compressBound(plain.size);
  char *file = g_malloc(sizeof magic + room);
  memcpy(file, magic, sizeof magic);
  ZSTD_CCtx *context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  size_t size = ZSTD_compress2(context, file + sizeof magic, room, plain.data,
                               plain.size);
  ZSTD_freeCCtx(context);
  return g_bytes_new_take(file, sizeof magic + (ZSTD_isError(size) ? 0 : size));
}

int record_file_decode(const struct schema *schema, struct span file,
                       struct arena *arena, void *record, struct error *err) {
  if (file.size < sizeof magic || memcmp(file.data, magic, sizeof magic) != 0)
    return error_set(err, "not a file that this version of ltod wrote");
  struct span frame =
      span_of(file.data + sizeof magic, file.size - sizeof magic);
  // The codes for an unknown size are above the limit too.
  unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
  size_t limit = MIN(LIMIT_FRAME_BYTES, frame.size * MAX_RATIO);
  g_autofree void *plain = size <= limit ? g_try_malloc(size) : NULL;
  if (!plain || ZSTD_decompress(plain, size, frame.data, frame.size) != size)
    return error_set(err, "the file is damaged");
  GBytes *bytes = g_bytes_new_take(g_steal_pointer(&plain), size);
  return record_decode(schema, arena_take(arena, bytes), arena, record, err);
}

int record_file_write(const char *path, const struct schema *schema,
                      const void *record, struct error *err) {
  g_autoptr(GBytes) file = record_file_encode(schema, record);
  return io_write_file(path, span_of_bytes(file), err);
}

int record_file_read(const char *path, const struct schema *schema,
                     struct arena *arena, void *record, struct error *err) {
  g_autoptr(GBytes) file = io_read_file(path, err);
  if (!file)
    return -1;
  if (record_file_decode(schema, span_of_bytes(file), arena, record, err) < 0)
    return error_set(err, "%s: %s", path, err->text);
  return 0;
}

static uint64_t disk_bytes(const struct stat *file) {
  return (uint64_t)MAX(file->st_size, file->st_blocks * S_BLKSIZE);
}

uint64_t record_file_disk_bytes(const char *path) {
  struct stat file;
  return lstat(path, &file) == 0 ? disk_bytes(&file) : 0;
}

struct aged_file {
  const char *path;
  uint64_t bytes;
  int64_t written_ns;
};

static int newest_first(const void *a, const void *b) {
  const struct aged_file *left = a;
  const struct aged_file *right = b;
  if (left->written_ns == right->written_ns)
    return strverscmp(right->path, left->path);
  return left->written_ns > right->written_ns ? -1 : 1;
}

uint64_t record_file_prune(const char *folder, size_t limit_files,
                           uint64_t limit_bytes) {
  g_autoptr(arena_t) arena = arena_new();
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  LIST(struct aged_file) files = {0};
  uint64_t total = 0;
  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    const char *path = arena_printf(arena, "%s/%s", folder, name);
    struct stat file;
    if (lstat(path, &file) < 0)
      continue;
    int64_t written_ns =
        (file.st_mtim.tv_sec * INT64_C(1000000000)) + file.st_mtim.tv_nsec;
    list_push(arena, files,
              (struct aged_file){path, disk_bytes(&file), written_ns});
    total += disk_bytes(&file);
  }
  if (files.count)
    qsort(files.at, files.count, sizeof *files.at, newest_first);
  while (files.count && (files.count > limit_files || total > limit_bytes)) {
    const struct aged_file *oldest = &files.at[--files.count];
    unlink(oldest->path);
    total -= oldest->bytes;
  }
  return total;
}
