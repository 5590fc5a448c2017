#include "daemon/worker/unit/remap.h"

#include <nettle/base16.h>

struct file_map {
  struct span checksum; // The new one.
  GHashTable *lines;    // From old to new.
  bool is_touched;
};

struct remap {
  struct arena *arena;
  GHashTable *names; // From a whole old name to its new text.
  GHashTable *files; // From an old identity to its struct file_map.
  // For each touched file, text that any module which has the file contains.
  LIST(const char *) signs;
};

static void file_map_free(void *map) {
  g_hash_table_unref(((struct file_map *)map)->lines);
}

struct remap *remap_new(struct arena *arena) {
  struct remap *remap = g_new0(struct remap, 1);
  remap->arena = arena;
  remap->names = g_hash_table_new(g_str_hash, g_str_equal);
  remap->files =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, file_map_free);
  return remap;
}

void remap_free(struct remap *remap) {
  g_hash_table_unref(remap->names);
  g_hash_table_unref(remap->files);
  g_free(remap);
}

static char *whole_name(struct remap *remap, const struct real_name *name) {
  return arena_printf(remap->arena, "%s%s", name->stem, name->text);
}

static char *hex_checksum(struct remap *remap, const struct real_file *file) {
  char *hex = arena_alloc(remap->arena, (2 * file->checksum.size) + 1, 1);
  base16_encode_update(hex, file->checksum.size, file->checksum.data);
  return hex;
}

static char *identity(struct remap *remap, const struct real_file *file) {
  return arena_printf(remap->arena, "%s %zu %s%s", hex_checksum(remap, file),
                      strlen(file->directory), file->directory, file->name);
}

bool remap_add_names(struct remap *remap, const struct real_values *old,
                     const char *old_suffix, const struct real_values *new,
                     const char *new_suffix) {
  if (old->names.count != new->names.count)
    return false;
  for (size_t i = 0; i < old->names.count; i++) {
    const char *from = old->names.at[i].text;
    const char *to = new->names.at[i].text;
    if (g_str_has_suffix(from, old_suffix) && g_str_has_suffix(to, new_suffix))
      g_hash_table_insert(remap->names, whole_name(remap, &old->names.at[i]),
                          (void *)to);
    else if (!g_str_equal(from, to))
      return false;
  }
  return true;
}

static void touch(struct remap *remap, struct file_map *map,
                  const struct real_file *old) {
  if (!map->is_touched)
    list_push(remap->arena, remap->signs,
              old->checksum.size ? hex_checksum(remap, old) : old->name);
  map->is_touched = true;
}

static struct file_map *add_file(struct remap *remap,
                                 const struct real_file *old,
                                 const struct real_file *new) {
  char *key = identity(remap, old);
  struct file_map *map = g_hash_table_lookup(remap->files, key);
  if (map)
    return span_equal(map->checksum, new->checksum) ? map : NULL;
  map = arena_alloc(remap->arena, 1, sizeof *map);
  *map = (struct file_map){new->checksum, g_hash_table_new(NULL, NULL), false};
  g_hash_table_insert(remap->files, key, map);
  if (!span_equal(old->checksum, new->checksum))
    touch(remap, map, old);
  return map;
}

// Whether `key` now leads to `value`, as it did if it was there before.
static bool agree(GHashTable *table, uint64_t key, uint32_t value) {
  void *known = g_hash_table_lookup(table, GSIZE_TO_POINTER(key));
  g_hash_table_insert(table, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(value));
  return !known || GPOINTER_TO_UINT(known) == value;
}

bool remap_add_lines(struct remap *remap, const struct real_values *old,
                     const struct real_values *new) {
  if (old->files.count != new->files.count ||
      old->lines.count != new->lines.count)
    return false;
  struct file_map **maps =
      arena_alloc(remap->arena, old->files.count, sizeof *maps);
  for (size_t i = 0; i < old->files.count; i++)
    if (!(maps[i] = add_file(remap, &old->files.at[i], &new->files.at[i])))
      return false;
  for (size_t i = 0; i < old->lines.count; i++) {
    const struct real_line *from = &old->lines.at[i];
    uint32_t to = new->lines.at[i].line;
    if (!agree(maps[from->file]->lines, from->line, to))
      return false;
    if (from->line != to)
      touch(remap, maps[from->file], &old->files.at[from->file]);
  }
  return true;
}

bool remap_touches_files(const struct remap *remap) {
  return remap->signs.count;
}

bool remap_touches(const struct remap *remap, struct span bitcode) {
  FOR_EACH (sign, remap->signs)
    if (memmem(bitcode.data, bitcode.size, *sign, strlen(*sign)))
      return true;
  return false;
}

// Also finds the map of each file that is touched.
static bool apply_to_files(struct remap *remap, struct real_values *values,
                           struct file_map **maps) {
  g_autoptr(GHashTable) identities = g_hash_table_new(g_str_hash, g_str_equal);
  // Both ways between checksums and placeholders, which must stay one to one.
  g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) placeholders = g_hash_table_new_full(
      g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  for (size_t i = 0; i < values->files.count; i++) {
    struct real_file *file = &values->files.at[i];
    struct file_map *map =
        g_hash_table_lookup(remap->files, identity(remap, file));
    if (map && map->is_touched) {
      maps[i] = map;
      file->checksum = map->checksum;
    }
    char *hex = hex_checksum(remap, file);
    const struct real_file *owner = g_hash_table_lookup(owners, hex);
    bool is_new_placeholder = g_hash_table_add(
        placeholders,
        g_bytes_new_static(file->placeholder.data, file->placeholder.size));
    if (!g_hash_table_add(identities, identity(remap, file)) ||
        (owner ? !span_equal(owner->placeholder, file->placeholder)
               : !is_new_placeholder))
      return false;
    g_hash_table_insert(owners, hex, file);
  }
  return true;
}

static bool apply_to_lines(struct real_values *values,
                           struct file_map *const *maps) {
  g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
  FOR_EACH (line, values->lines) {
    if (line->file >= values->files.count)
      return false;
    if (!maps[line->file])
      continue;
    uint32_t to = GPOINTER_TO_UINT(g_hash_table_lookup(
        maps[line->file]->lines, GUINT_TO_POINTER(line->line)));
    if (!to || !agree(origins, ((uint64_t)line->file << 32) | to, line->line))
      return false;
    line->line = to;
  }
  return true;
}

bool remap_apply(struct remap *remap, struct real_values *values) {
  FOR_EACH (name, values->names) {
    const char *text =
        g_hash_table_lookup(remap->names, whole_name(remap, name));
    if (text)
      name->text = text;
  }
  struct file_map **maps =
      arena_alloc(remap->arena, values->files.count, sizeof *maps);
  return !remap_touches_files(remap) ||
         (apply_to_files(remap, values, maps) && apply_to_lines(values, maps));
}
