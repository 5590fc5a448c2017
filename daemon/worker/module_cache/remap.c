#include "daemon/worker/module_cache/remap.h"

#include <nettle/base16.h>

struct file_map {
  struct span checksum; // The new one.
  GHashTable *lines;    // From old to new.
  bool is_touched;
};

struct remap {
  struct arena *arena;
  GHashTable *names;        // From a whole old name to its new text.
  GHashTable *old_suffixes; // Of the sources that have changed.
  GHashTable *files;        // From an old identity to its struct file_map.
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
  remap->old_suffixes = g_hash_table_new(g_str_hash, g_str_equal);
  remap->files =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, file_map_free);
  return remap;
}

void remap_free(struct remap *remap) {
  g_hash_table_unref(remap->names);
  g_hash_table_unref(remap->old_suffixes);
  g_hash_table_unref(remap->files);
  g_free(remap);
}

static char *whole_name(struct remap *remap, const struct real_name *name) {
  return arena_printf(remap->arena, "%s%s", name->stem, name->text);
}

static char *hex(struct remap *remap, struct span bytes) {
  char *text = arena_alloc(remap->arena, (2 * bytes.size) + 1, 1);
  base16_encode_update(text, bytes.size, bytes.data);
  return text;
}

// With the real checksum, this tells files apart in a program; with the
// placeholder, in canonical bytes.
static char *identity(struct remap *remap, const struct real_file *file,
                      struct span checksum) {
  return arena_printf(remap->arena, "%s %zu %s%s", hex(remap, checksum),
                      strlen(file->directory), file->directory, file->name);
}

bool remap_add_names(struct remap *remap, const struct real_values *old,
                     const char *old_suffix, const struct real_values *new,
                     const char *new_suffix) {
  g_autoptr(GHashTable) partners = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH (name, new->names)
    g_hash_table_insert(partners, (void *)name->placeholder, name);
  g_hash_table_add(remap->old_suffixes, (void *)old_suffix);
  FOR_EACH (from, old->names) {
    const struct real_name *to =
        g_hash_table_lookup(partners, from->placeholder);
    if (!to || !g_str_equal(from->stem, to->stem))
      return false;
    if (g_str_has_suffix(from->text, old_suffix) &&
        g_str_has_suffix(to->text, new_suffix))
      g_hash_table_insert(remap->names, whole_name(remap, from),
                          (void *)to->text);
    else if (!g_str_equal(from->text, to->text))
      return false;
  }
  return old->names.count == new->names.count;
}

static void touch(struct remap *remap, struct file_map *map,
                  const struct real_file *old) {
  if (!map->is_touched)
    list_push(remap->arena, remap->signs,
              old->checksum.size ? hex(remap, old->checksum) : old->name);
  map->is_touched = true;
}

static struct file_map *add_file(struct remap *remap,
                                 const struct real_file *old,
                                 const struct real_file *new) {
  char *key = identity(remap, old, old->checksum);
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

// An old file, and the new one that has its place in the canonical bytes.
struct file_pair {
  const struct real_file *new;
  struct file_map *map;
};

static bool pair_files(struct remap *remap, const struct real_values *old,
                       const struct real_values *new, struct file_pair *pairs) {
  g_autoptr(GHashTable) partners = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH (file, new->files)
    if (!g_hash_table_insert(partners, identity(remap, file, file->placeholder),
                             file))
      return false;
  FOR_EACH (file, old->files) {
    const char *key = identity(remap, file, file->placeholder);
    pairs->new = g_hash_table_lookup(partners, key);
    if (!g_hash_table_remove(partners, key) ||
        !(pairs->map = add_file(remap, file, pairs->new)))
      return false;
    pairs++;
  }
  return g_hash_table_size(partners) == 0;
}

bool remap_add_lines(struct remap *remap, const struct real_values *old,
                     const struct real_values *new) {
  struct file_pair *pairs =
      arena_alloc(remap->arena, old->files.count, sizeof *pairs);
  if (old->lines.count != new->lines.count ||
      !pair_files(remap, old, new, pairs))
    return false;
  g_autoptr(GHashTable) partners = g_hash_table_new(NULL, NULL);
  FOR_EACH (line, new->lines)
    g_hash_table_insert(partners, GUINT_TO_POINTER(line->placeholder), line);
  FOR_EACH (from, old->lines) {
    const struct file_pair *pair = &pairs[from->file];
    const struct real_line *to =
        g_hash_table_lookup(partners, GUINT_TO_POINTER(from->placeholder));
    if (!to || &new->files.at[to->file] != pair->new ||
        !agree(pair->map->lines, from->line, to->line))
      return false;
    if (from->line != to->line)
      touch(remap, pair->map, &old->files.at[from->file]);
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
    struct file_map *map = g_hash_table_lookup(
        remap->files, identity(remap, file, file->checksum));
    if (map && map->is_touched) {
      maps[i] = map;
      file->checksum = map->checksum;
    }
    char *checksum = hex(remap, file->checksum);
    const struct real_file *owner = g_hash_table_lookup(owners, checksum);
    bool is_new_placeholder = g_hash_table_add(
        placeholders,
        g_bytes_new_static(file->placeholder.data, file->placeholder.size));
    if (!g_hash_table_add(identities, identity(remap, file, file->checksum)) ||
        (owner ? !span_equal(owner->placeholder, file->placeholder)
               : !is_new_placeholder))
      return false;
    g_hash_table_insert(owners, checksum, file);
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

static bool has_old_suffix(const struct remap *remap, const char *text) {
  const char *suffix = g_strrstr(text, ".llvm.");
  return suffix && g_hash_table_contains(remap->old_suffixes, suffix);
}

static bool apply_to_names(struct remap *remap, struct real_values *values) {
  const char *previous = "";
  FOR_EACH (name, values->names) {
    const char *text =
        g_hash_table_lookup(remap->names, whole_name(remap, name));
    if (text)
      name->text = text;
    else if (has_old_suffix(remap, name->text))
      return false; // No slice says what has become of it.
    if (!name->is_ordered)
      continue;
    const char *whole = whole_name(remap, name);
    if (strcmp(previous, whole) > 0)
      return false;
    previous = whole;
  }
  return true;
}

bool remap_apply(struct remap *remap, struct real_values *values) {
  if (!apply_to_names(remap, values))
    return false;
  struct file_map **maps =
      arena_alloc(remap->arena, values->files.count, sizeof *maps);
  return !remap_touches_files(remap) ||
         (apply_to_files(remap, values, maps) && apply_to_lines(values, maps));
}
