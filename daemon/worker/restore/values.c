#include "daemon/worker/restore/values.h"

#define NAME_BYTES                                                             \
  (sizeof PLACEHOLDER_NAME_MARKER - 1 + PLACEHOLDER_NAME_DIGITS)

static SCHEMA(real_name, FIELD(real_name, placeholder), FIELD(real_name, text),
              FIELD(real_name, stem), FIELD(real_name, is_ordered));
static SCHEMA(real_line, FIELD(real_line, placeholder), FIELD(real_line, line),
              FIELD(real_line, file));
static SCHEMA(real_file, FIELD(real_file, directory), FIELD(real_file, name),
              FIELD(real_file, placeholder), FIELD(real_file, checksum));
SCHEMA(real_values, CHILD_LIST(real_values, names, real_name),
       CHILD_LIST(real_values, lines, real_line),
       CHILD_LIST(real_values, files, real_file));

static GHashTable *bytes_table_new(void) {
  return g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                               (GDestroyNotify)g_bytes_unref,
                               (GDestroyNotify)g_bytes_unref);
}

static void bytes_table_add(GHashTable *table, struct span key,
                            struct span value) {
  g_hash_table_insert(table, g_bytes_new_static(key.data, key.size),
                      g_bytes_new_static(value.data, value.size));
}

void lookup_init(struct lookup *lookup, const struct real_values *values) {
  lookup->names = bytes_table_new();
  lookup->lines = g_hash_table_new(NULL, NULL);
  lookup->checksums = bytes_table_new();
  FOR_EACH (name, values->names)
    bytes_table_add(lookup->names, span_of_text(name->placeholder),
                    span_of_text(name->text));
  FOR_EACH (line, values->lines)
    g_hash_table_insert(lookup->lines, GUINT_TO_POINTER(line->placeholder),
                        GUINT_TO_POINTER(line->line));
  FOR_EACH (file, values->files)
    if (file->placeholder.size)
      bytes_table_add(lookup->checksums, file->placeholder, file->checksum);
}

void lookup_fini(struct lookup *lookup) {
  g_hash_table_unref(lookup->names);
  g_hash_table_unref(lookup->lines);
  g_hash_table_unref(lookup->checksums);
}

bool lookup_line(const struct lookup *lookup, uint64_t placeholder,
                 uint32_t *line) {
  *line = (uint32_t)placeholder;
  if (placeholder < PLACEHOLDER_FIRST_LINE)
    return true;
  // Line zero never gets a placeholder.
  *line = GPOINTER_TO_UINT(
      g_hash_table_lookup(lookup->lines, GSIZE_TO_POINTER(placeholder)));
  return *line != 0;
}

static bool find_next(GHashTable *table, const char *marker, size_t size,
                      struct span data, struct occurrence *found) {
  for (size_t at = found->end; at + size <= data.size; at++) {
    const uint8_t *match =
        memmem(data.data + at, data.size - at, marker, strlen(marker));
    if (!match || (at = (size_t)(match - data.data)) + size > data.size)
      break;
    g_autoptr(GBytes) key = g_bytes_new_static(match, size);
    GBytes *real = g_hash_table_lookup(table, key);
    if (real) {
      *found = (struct occurrence){at, at + size, span_of_bytes(real)};
      return true;
    }
  }
  return false;
}

bool lookup_next_name(const struct lookup *lookup, struct span data,
                      struct occurrence *found) {
  size_t from = found->end;
  if (!find_next(lookup->names, PLACEHOLDER_NAME_MARKER, NAME_BYTES, data,
                 found))
    return false;
  const uint8_t *count = data.data + found->end;
  if (data.size - found->end >= 2) {
    size_t size = (10U * (count[0] - '0')) + (count[1] - '0');
    found->start -= MIN(size, found->start - from);
    found->end += 2;
  }
  return true;
}

bool lookup_next_checksum(const struct lookup *lookup, struct span data,
                          struct occurrence *found) {
  return find_next(lookup->checksums, PLACEHOLDER_CHECKSUM_MARKER,
                   CHECKSUM_BYTES, data, found);
}

const char *lookup_restore_names(const struct lookup *lookup, const char *text,
                                 struct arena *arena) {
  struct span old = span_of_text(text);
  struct occurrence found = {0};
  if (!lookup_next_name(lookup, old, &found))
    return text;
  g_autoptr(GByteArray) out = g_byte_array_new();
  size_t done = 0;
  do {
    span_append(out, span_of(text + done, found.start - done));
    span_append(out, found.real);
    done = found.end;
  } while (lookup_next_name(lookup, old, &found));
  span_append(out, span_of_text(text + done));
  return arena_text(arena, span_of_array(out));
}

const char *lookup_restore_message(const struct lookup *lookup,
                                   const char *text, struct arena *arena) {
  g_autoptr(GString) out = g_string_new(NULL);
  while (*text) {
    char before = *text++;
    g_string_append_c(out, before);
    if (before != ':' || *text < '1' || *text > '9')
      continue;
    char *end = NULL;
    uint32_t line = 0;
    if (lookup_line(lookup, g_ascii_strtoull(text, &end, 10), &line)) {
      g_string_append_printf(out, "%u", line);
      text = end;
    }
  }
  return lookup_restore_names(
      lookup, arena_text(arena, span_of(out->str, out->len)), arena);
}
