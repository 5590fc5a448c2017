// The objects of a finished link: in memory, or as files for a linker to read.
#include "client/lib/link.h"

#include "common/base/io.h"
#include "common/base/mapping.h"
#include "common/settings/cache_dir.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
  MAPPED_FROM_BYTES = 16 << 10, // Reading a smaller file costs less.
  // A process may have 65,530 mappings, and the linker has its own inputs.
  MOST_MAPPED = 16384,
};

const char *objects_store_path(struct ltod_link *link, const char *path) {
  if (g_path_is_absolute(path))
    return path;
  return arena_printf(link->arena, "%s/" CACHE_DIR_LAYOUT "/%s",
                      link->settings.of[SETTING_DIR].text, path);
}

static bool is_whole(const struct ltod_object *object,
                     const struct stat *file) {
  return S_ISREG(file->st_mode) && (uint64_t)file->st_size >= object->size;
}

static GBytes *read_start(int fd, size_t size) {
  g_autofree void *data = g_malloc(MAX(size, 1));
  return io_read_all(fd, data, size) < 0
             ? NULL
             : g_bytes_new_take(g_steal_pointer(&data), size);
}

// Takes `bytes`. Even an empty object has an address.
static struct span hold(struct ltod_link *link, GBytes *bytes) {
  static _Alignas(16) const uint8_t nothing[1];
  struct span data = arena_take(link->arena, bytes);
  return data.size ? data : span_of(nothing, 0);
}

static int by_task(const void *a, const void *b) {
  uint32_t left = ((const struct ltod_object *)a)->task;
  uint32_t right = ((const struct ltod_object *)b)->task;
  return (left > right) - (left < right);
}

// The caller may pass a copy of one of our objects, so it goes by its task.
static struct object_details *details_of(struct ltod_link *link,
                                         const struct ltod_object *object) {
  const struct ltod_object *own = bsearch(
      object, link->objects.at, link->objects.count, sizeof *object, by_task);
  return &link->object_details[own - link->objects.at];
}

// Returns the object's bytes, which are NULL on failure.
static struct span load(struct ltod_link *link,
                        const struct ltod_object *object, struct error *err) {
  struct span *data = &details_of(link, object)->data;
  if (data->data)
    return *data;
  auto_fd fd = open(object->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat file;
  GBytes *bytes = NULL;
  if (fd >= 0 && object->size >= MAPPED_FROM_BYTES &&
      link->mapped_objects++ < MOST_MAPPED && fstat(fd, &file) == 0 &&
      is_whole(object, &file))
    bytes = mapping_of_range(fd, 0, object->size);
  if (fd >= 0 && !bytes)
    bytes = read_start(fd, object->size);
  if (bytes)
    *data = hold(link, bytes);
  else
    error_format(err, true, "cannot read %s", object->path);
  return *data;
}

static int accept_contents(struct ltod_link *link, struct ltod_object *object,
                           struct span lz4, struct error *err) {
  GBytes *bytes = blob_decompress(lz4, err);
  if (!bytes)
    return -1;
  object->size = g_bytes_get_size(bytes);
  details_of(link, object)->data = hold(link, bytes);
  return 0;
}

static int accept_path(struct ltod_link *link, struct ltod_object *object,
                       const char *path, struct error *err) {
  struct stat file;
  object->path = objects_store_path(link, path);
  if (!(link->flags & LTOD_IN_MEMORY))
    return stat(object->path, &file) == 0 && is_whole(object, &file)
               ? 0
               : error_set(err, "%s is gone", object->path);
  bool is_loaded = load(link, object, err).data;
  object->path = NULL;
  return is_loaded ? 0 : -1;
}

int objects_accept(struct ltod_link *link, const struct done *done,
                   struct error *err) {
  size_t count = done->objects.count;
  list_alloc(link->arena, link->objects, count);
  link->object_details =
      arena_alloc(link->arena, count, sizeof *link->object_details);
  for (size_t i = 0; i < count; i++) {
    const struct object *sent = &done->objects.at[i];
    if (i && sent->task <= sent[-1].task)
      return error_set(err, "the daemon sent objects out of order");
    link->objects.at[i] = (struct ltod_object){sent->task, NULL, sent->size};
    if (sent->source && sent->source <= link->added.count)
      link->object_details[i].source =
          link->added.at[sent->source - 1]->content.name;
  }
  for (size_t i = 0; i < count; i++) {
    const struct object *sent = &done->objects.at[i];
    struct ltod_object *object = &link->objects.at[i];
    // A shared server must not name files of this machine.
    if (*sent->path && !connection_is_remote(&link->connection)
            ? accept_path(link, object, sent->path, err)
            : accept_contents(link, object, sent->lz4, err))
      return -1;
  }
  return 0;
}

static int save(struct ltod_link *link, const struct ltod_object *object,
                const char *path, struct error *err) {
  struct span data = load(link, object, err);
  return data.data ? io_write_file(path, data, err) : -1;
}

// The copies have LLVMgold's names: `stem` for task 0, and else with the task
// after it. The linker is given them, so that its map and messages name them.
static int keep_copies(struct ltod_link *link, const char *stem,
                       struct error *err) {
  FOR_EACH (object, link->objects) {
    const char *path =
        object->task ? arena_printf(link->arena, "%s%u", stem, object->task)
                     : stem;
    if (save(link, object, path, err) < 0)
      return -1;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      object->path = path;
  }
  return 0;
}

static int give_paths(struct ltod_link *link, struct error *err) {
  const char *directory = NULL;
  FOR_EACH (object, link->objects) {
    if (object->path)
      continue;
    if (!directory &&
        !(directory = cleanup_directory(&link->cleanup, link->arena, err)))
      return -1;
    object->path = arena_printf(link->arena, "%s/%td.o", directory,
                                object - link->objects.at);
    if (save(link, object, object->path, err) < 0)
      return -1;
  }
  return 0;
}

int objects_write_files(struct ltod_link *link, struct error *err) {
  const char *stem = NULL;
  if (link->options.object_path && *link->options.object_path)
    stem = link->options.object_path;
  else if (link->options.sent.inspect.save_temps)
    stem = arena_printf(link->arena, "%s.lto.o", link->output);
  if (stem && keep_copies(link, stem, err) < 0)
    return -1;
  return link->flags & LTOD_IN_MEMORY ? 0 : give_paths(link, err);
}

const void *ltod_link_object_data(struct ltod_link *link,
                                  const struct ltod_object *object) {
  struct error err;
  const void *data = load(link, object, &err).data;
  if (!data)
    reporter_fail(&link->reporter, &err);
  return data;
}

size_t ltod_link_objects(const struct ltod_link *link,
                         const struct ltod_object **objects) {
  *objects = link->objects.at;
  return link->objects.count;
}

const char *ltod_link_object_source(struct ltod_link *link,
                                    const struct ltod_object *object) {
  return details_of(link, object)->source;
}

enum ltod_status ltod_link_save(struct ltod_link *link,
                                const struct ltod_object *object,
                                const char *path) {
  struct error err;
  return save(link, object, path, &err) < 0
             ? reporter_fail(&link->reporter, &err)
             : LTOD_OK;
}
