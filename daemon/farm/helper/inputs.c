#include "daemon/farm/helper/inputs.h"

#include "common/base/io.h"
#include "daemon/action/action_output.h"

#include <link.h>

#define TOOL_LOADER "ld.so"
#define TOOL_WORKER "ltod-worker"

enum { REMEMBERED_LIMIT = 1 << 18 };

// The loader reads only segments. Symbols, which follow them, are a sixth to a
// half of the worker.
static struct span loaded_part(struct span file) {
  const ElfW(Ehdr) *header = (const void *)file.data;
  const ElfW(Phdr) *segments = (const void *)(file.data + header->e_phoff);
  size_t size = 0;
  for (size_t i = 0; i < header->e_phnum; i++)
    size = MAX(size, segments[i].p_offset + segments[i].p_filesz);
  return span_of(file.data, MIN(size, file.size));
}

// `path` is a file that the dynamic loader has accepted.
static int add_program(struct tool *tool, const char *name, const char *path,
                       struct arena *arena, struct error *err) {
  // A mapping outlives the file, should an upgrade replace that.
  g_autoptr(GError) error = NULL;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &error);
  if (!file)
    return error_set(err, "%s", error->message);
  struct content content =
      content_of(loaded_part(arena_take(arena, g_mapped_file_get_bytes(file))));
  // The loader only reads the others. Some farms copy what is executable.
  tree_add_file(&tool->tree, arena, arena_text(arena, span_of_text(name)),
                &content, g_str_equal(name, TOOL_LOADER));
  return 0;
}

// Asks the dynamic loader, as ldd does. Its lines are "name => path (address)",
// but for its own, which starts with a path.
static int add_libraries(struct tool *tool, const char *worker,
                         struct arena *arena, struct error *err) {
  g_auto(GStrv) environment =
      g_environ_setenv(g_get_environ(), "LD_TRACE_LOADED_OBJECTS", "1", true);
  g_autofree char *listing = NULL;
  g_autoptr(GError) error = NULL;
  if (!g_spawn_sync(NULL, (char *[]){(char *)worker, NULL}, environment,
                    G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, &listing, NULL,
                    NULL, &error))
    return error_set(err, "%s", error->message);
  g_autoptr(GRegex) pattern =
      g_regex_new("^\\t(?:(\\S+) => )?(/.*) \\(0x",
                  G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (bool found = g_regex_match(pattern, listing, 0, &match); found;
       found = g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *path = g_match_info_fetch(match, 2);
    if (add_program(tool, *name && *name != '/' ? name : TOOL_LOADER, path,
                    arena, err) < 0)
      return -1;
  }
  return 0;
}

int tool_init(struct tool *tool, const char *worker, struct arena *arena,
              struct error *err) {
  static char *arguments[] = {TOOL_FOLDER "/" TOOL_LOADER,
                              "--inhibit-cache",
                              "--library-path",
                              TOOL_FOLDER,
                              TOOL_FOLDER "/" TOOL_WORKER,
                              ACTION_FLAG,
                              NULL};
  *tool = (struct tool){.command = {arguments, ACTION_OUTPUT}};
  if (add_libraries(tool, worker, arena, err) < 0 ||
      add_program(tool, TOOL_WORKER, worker, arena, err) < 0)
    return -1;
  tool->root = tree_finish(&tool->tree, arena);
  return 0;
}

struct indexed {
  struct digest id;
  struct content content;
};

void blob_index_init(struct blob_index *index, struct store *store) {
  index->store = store;
  g_mutex_init(&index->lock);
  index->by_id = g_hash_table_new_full(digest_hash, digest_equal, g_free, NULL);
}

static struct indexed *index_file(struct blob_index *index,
                                  const struct digest *id, const char *path) {
  struct error ignored;
  struct span payload;
  struct span meta;
  g_autoptr(GBytes) file = io_read_file(path, &ignored);
  if (!file ||
      !store_parse(span_of_bytes(file), ENTRY_BLOB, id, &payload, &meta))
    return NULL;
  struct indexed *indexed = g_new(struct indexed, 1);
  *indexed = (struct indexed){*id, content_of(span_of_bytes(file))};
  if (g_hash_table_size(index->by_id) > REMEMBERED_LIMIT)
    g_hash_table_remove_all(index->by_id);
  g_hash_table_add(index->by_id, indexed);
  return indexed;
}

bool blob_index_find(struct blob_index *index, const struct digest *id,
                     struct arena *arena, struct content *out) {
  struct entry_name name = store_name(ENTRY_BLOB, id);
  char *path = arena_printf(arena, "%s/%s", index->store->dir.path, name.text);
  // Holding the lock while hashing keeps a module's importers from repeating
  // it.
  g_mutex_lock(&index->lock);
  const struct indexed *indexed = g_hash_table_lookup(index->by_id, id);
  if (!indexed)
    indexed = index_file(index, id, path);
  if (indexed)
    *out = (struct content){indexed->content.hash, indexed->content.size,
                            .path = path};
  g_mutex_unlock(&index->lock);
  return indexed != NULL;
}
