// Adds the backends of a thin link that another tool has done.
#include "client/lib/link.h"

#include "proto/base/io.h"
#include "proto/bitcode/shard_index.h"

static const char *copy_text(struct ltod_link *link, const char *text) {
  return text ? arena_text(link->arena, span_of_text(text)) : "";
}

static int read_index(struct ltod_link *link, const char *path,
                      struct shard_index *index, struct digest *id,
                      struct error *err) {
  struct error cause;
  g_autoptr(GBytes) bytes = io_read_file(path, err);
  if (!bytes)
    return -1;
  if (shard_index_read(span_of_bytes(bytes), link->arena, index, &cause) < 0)
    return error_set(err, "%s: %s", path, cause.text);
  *id = link_offer(link, path, index->portable);
  return 0;
}

static void know_by_name(struct ltod_link *link, struct ltod_input *input) {
  g_hash_table_insert(link->inputs_by_path, (char *)input->content.name, input);
}

enum ltod_status ltod_link_add_shard(struct ltod_link *link,
                                     const struct ltod_shard *shard) {
  struct shard added = {.dwo_name = copy_text(link, shard->dwo_name),
                        .dwo_output = copy_text(link, shard->dwo_output),
                        .remarks_output =
                            copy_text(link, shard->remarks_output)};
  struct error err;
  struct shard_index index;
  if (read_index(link, shard->index_path, &index, &added.index, &err) < 0)
    return reporter_fail(&link->reporter, &err);
  know_by_name(link, shard->module);
  for (size_t i = 0; i < shard->source_count; i++)
    know_by_name(link, shard->sources[i]);

  added.input = input_add_once(link, shard->module);
  if (!index.paths.count)
    list_push(link->arena, index.paths, shard->module->content.name);
  bool names_module = false;
  FOR_EACH (path, index.paths) {
    struct ltod_input *source = NULL;
    enum ltod_status status = ltod_link_open_file(link, *path, &source);
    if (status != LTOD_OK)
      return status;
    names_module |= source == shard->module;
    list_push(link->arena, added.sources, input_add_once(link, source));
  }
  if (!names_module)
    return ltod_link_unsupported(
        link, arena_printf(link->arena, "%s does not name the module %s",
                           shard->index_path, shard->module->content.name));
  list_push(link->arena, link->shards, added);
  return LTOD_OK;
}
