// The objects of a finished link, as files that a linker can read.
#include "client/lib/link.h"

#include "client/lib/mapping.h"
#include "proto/base/io.h"
#include "proto/bitcode/module.h"

static int unpack(struct span lz4, struct ltod_object *object,
                  struct error *err) {
  g_autoptr(GBytes) data = blob_decompress(lz4, err);
  if (!data)
    return -1;
  object->size = g_bytes_get_size(data);
  return io_write_file(object->path, span_of_bytes(data), err);
}

static int save(const struct ltod_object *object, const char *path,
                struct error *err) {
  g_autoptr(GBytes) file = mapping_of_file(object->path, err);
  if (!file)
    return -1;
  if (g_bytes_get_size(file) < object->size)
    return error_set(err, "%s is truncated", object->path);
  return io_write_file(path, span_of(span_of_bytes(file).data, object->size),
                       err);
}

// The copies have LLVMgold's names: `stem` for task 0, and else with the task
// after it. The linker is given them, so that its map and messages name them.
static int keep_copies(struct ltod_link *link, const char *stem,
                       struct error *err) {
  FOR_EACH (object, link->objects) {
    const char *path =
        object->task ? arena_printf(link->arena, "%s%u", stem, object->task)
                     : stem;
    if (save(object, path, err) < 0)
      return -1;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      object->path = path;
  }
  return 0;
}

int objects_accept(struct ltod_link *link, const struct done *done,
                   struct error *err) {
  bool is_remote = connection_is_remote(&link->connection);
  const char *directory = NULL;
  if (is_remote &&
      !(directory = cleanup_directory(&link->cleanup, link->arena, err)))
    return -1;
  FOR_EACH (sent, done->objects) {
    struct ltod_object object = {sent->task, sent->path, sent->size};
    if (is_remote) {
      object.path =
          arena_printf(link->arena, "%s/%zu.o", directory, link->objects.count);
      if (unpack(sent->lz4, &object, err) < 0)
        return -1;
    }
    list_push(link->arena, link->objects, object);
  }
  if (link->options.object_path && *link->options.object_path)
    return keep_copies(link, link->options.object_path, err);
  if (link->options.sent.inspect.save_temps)
    return keep_copies(
        link, arena_printf(link->arena, "%s.lto.o", link->output), err);
  return 0;
}

size_t ltod_link_objects(const struct ltod_link *link,
                         const struct ltod_object **objects) {
  *objects = link->objects.at;
  return link->objects.count;
}

static void list_thin_inputs(struct ltod_link *link) {
  FOR_EACH (input, link->added)
    if (module_traits_of((*input)->content.data, link->arena).is_thin)
      list_push(link->arena, link->thin_names, (*input)->content.name);
}

// LLVM's tasks are the partitions of full LTO, then the thin modules in order.
const char *ltod_link_object_source(struct ltod_link *link,
                                    const struct ltod_object *object) {
  if (link->shards.count)
    return link->added.at[link->shards.at[object->task].input]->content.name;
  uint32_t first = MAX(link->options.sent.partitions, 1);
  if (object->task < first)
    return NULL;
  if (!link->thin_names.count)
    list_thin_inputs(link);
  return object->task - first < link->thin_names.count
             ? link->thin_names.at[object->task - first]
             : NULL;
}

enum ltod_status ltod_link_save(struct ltod_link *link,
                                const struct ltod_object *object,
                                const char *path) {
  struct error err;
  return save(object, path, &err) < 0 ? reporter_fail(&link->reporter, &err)
                                      : LTOD_OK;
}
