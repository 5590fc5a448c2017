// Adds the backends of a thin link that another tool has done.
#include "client/lib/link.h"

#include "common/base/io.h"
#include "common/formats/shard_index.h"

static const char *copy_text(struct ltod_link *link, const char *text) {
  return text ? arena_text(link->arena, span_of_text(text)) : "";
}

typedef LIST(struct ltod_input *) input_list;

static bool is_among(input_list inputs, const struct ltod_input *input) {
  FOR_EACH (each, inputs)
    if (*each == input)
      return true;
  return false;
}

// Finds the caller's input that an index calls `path`. The index has its paths
// in order, so of several that fit, it is the least that is not `taken`.
static struct ltod_input *find_given(const struct ltod_shard *shard,
                                     const char *path, input_list taken) {
  struct ltod_input *found = NULL;
  for (size_t i = 0; i <= shard->source_count; i++) {
    struct ltod_input *input = i ? shard->sources[i - 1] : shard->module;
    const char *name = input->content.name;
    if (shard_index_may_name(path, name) && !is_among(taken, input) &&
        (!found || strcmp(name, found->content.name) < 0))
      found = input;
  }
  return found;
}

static enum ltod_status open_sources(struct ltod_link *link,
                                     const struct ltod_shard *shard,
                                     const struct shard_index *index,
                                     input_list *sources) {
  g_autoptr(GHashTable) given = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < shard->source_count; i++)
    g_hash_table_insert(given, (char *)shard->sources[i]->content.name,
                        shard->sources[i]);
  g_hash_table_insert(given, (char *)shard->module->content.name,
                      shard->module);
  FOR_EACH (path, index->paths) {
    struct ltod_input *source = g_str_is_ascii(*path)
                                    ? g_hash_table_lookup(given, *path)
                                    : find_given(shard, *path, *sources);
    enum ltod_status status =
        source ? LTOD_OK : ltod_link_open_file(link, *path, &source);
    if (status != LTOD_OK)
      return status;
    list_push(link->arena, *sources, source);
  }
  if (!sources->count)
    list_push(link->arena, *sources, shard->module);
  if (is_among(*sources, shard->module))
    return LTOD_OK;
  return ltod_link_unsupported(
      link, arena_printf(link->arena, "%s does not name the module %s",
                         shard->index_path, shard->module->content.name));
}

// Returns NULL unless the index may have spoilt a hash.
static struct module_hash *true_hashes(input_list sources,
                                       struct arena *arena) {
  bool is_ascii = true;
  FOR_EACH (source, sources)
    is_ascii &= g_str_is_ascii((*source)->content.name);
  if (is_ascii)
    return NULL;
  struct module_hash *hashes =
      arena_alloc(arena, sources.count, sizeof *hashes);
  for (size_t i = 0; i < sources.count; i++)
    hashes[i] = module_traits_of(sources.at[i]->content.data, arena).hash;
  return hashes;
}

static enum ltod_status read_index(struct ltod_link *link, const char *path,
                                   GBytes *bytes,
                                   const struct module_hash *hashes,
                                   struct shard_index *index) {
  struct error err;
  if (shard_index_read(span_of_bytes(bytes), hashes, link->arena, index,
                       &err) == 0)
    return LTOD_OK;
  reporter_say(&link->reporter, LTOD_ERROR, "%s: %s", path, err.text);
  return LTOD_FAILED;
}

enum ltod_status ltod_link_add_shard(struct ltod_link *link,
                                     const struct ltod_shard *shard) {
  const char *path = shard->index_path;
  struct error err;
  g_autoptr(GBytes) bytes = io_read_file(path, &err);
  if (!bytes)
    return reporter_fail(&link->reporter, &err);
  struct shard_index index;
  input_list sources = {0};
  enum ltod_status status = read_index(link, path, bytes, NULL, &index);
  if (status == LTOD_OK)
    status = open_sources(link, shard, &index, &sources);
  const struct module_hash *hashes = true_hashes(sources, link->arena);
  if (status == LTOD_OK && hashes)
    status = read_index(link, path, bytes, hashes, &index);
  if (status != LTOD_OK)
    return status;

  struct shard added = {.input = input_add_once(link, shard->module),
                        .index = link_offer(link, path, index.portable),
                        .dwo_name = copy_text(link, shard->dwo_name),
                        .dwo_output = copy_text(link, shard->dwo_output),
                        .remarks_output =
                            copy_text(link, shard->remarks_output)};
  FOR_EACH (source, sources)
    list_push(link->arena, added.sources, input_add_once(link, *source));
  list_push(link->arena, link->shards, added);
  return LTOD_OK;
}
