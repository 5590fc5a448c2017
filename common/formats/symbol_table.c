// The layout is that of llvm/Object/IRSymtab.h: little-endian words that refer
// to arrays in the table, and to text in the string table.
#include "common/formats/symbol_table.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum { TABLE_VERSION = 3, COMDAT_NO_DEDUPLICATE = 3 };

enum {
  FLAG_VISIBILITY = 3,
  FLAG_HAS_EXTRA = 1 << 2,
  FLAG_UNDEFINED = 1 << 3,
  FLAG_WEAK = 1 << 4,
  FLAG_COMMON = 1 << 5,
  FLAG_MAY_OMIT = 1 << 9,
  FLAG_GLOBAL = 1 << 10,
  FLAG_FORMAT_SPECIFIC = 1 << 11,
  FLAG_EXECUTABLE = 1 << 13,
};

struct range {
  uint32_t offset, count;
};

struct stored_header {
  uint32_t version;
  struct range producer, modules, comdats, symbols, extras, triple, source,
      coff_options, libraries;
};

struct stored_comdat {
  struct range name;
  uint32_t selection;
};

struct stored_symbol {
  struct range name, ir_name;
  uint32_t comdat, flags;
};

// Symbols that have one take them in turn.
struct stored_extra {
  uint32_t common_size, common_alignment;
  struct range coff_fallback, section;
};

struct reader {
  struct span table, strings;
  struct stored_header header;
  struct arena *arena;
  char *text; // What is left of one allocation for all names.
  size_t text_left;
  size_t budget; // Names may overlap, so their total size needs its own bound.
  bool failed;
};

static bool fits(struct range range, size_t item_size, struct span within) {
  return range.offset + ((uint64_t)range.count * item_size) <= within.size;
}

static void read_item(struct reader *reader, struct range array, size_t index,
                      void *item, size_t size) {
  reader->failed |= index >= array.count || !fits(array, size, reader->table);
  if (reader->failed)
    memset(item, 0, size);
  else
    memcpy(item, reader->table.data + array.offset + (index * size), size);
}

static const char *read_text(struct reader *reader, struct range range) {
  size_t size = (size_t)range.count + 1;
  reader->failed |= !fits(range, 1, reader->strings) || size > reader->budget;
  if (reader->failed || !range.count)
    return "";
  if (size > reader->text_left) {
    reader->text_left = MAX(size, reader->strings.size / 4);
    reader->text = arena_alloc(reader->arena, reader->text_left, 1);
  }
  char *text =
      memcpy(reader->text, reader->strings.data + range.offset, range.count);
  reader->text += size;
  reader->text_left -= size;
  reader->budget -= size;
  return text;
}

static const char *read_comdat(struct reader *reader,
                               const struct stored_symbol *symbol,
                               const char *name) {
  struct stored_comdat comdat;
  if (symbol->comdat == UINT32_MAX)
    return NULL;
  read_item(reader, reader->header.comdats, symbol->comdat, &comdat,
            sizeof comdat);
  if (comdat.selection == COMDAT_NO_DEDUPLICATE)
    return NULL;
  bool same = comdat.name.offset == symbol->name.offset &&
              comdat.name.count == symbol->name.count;
  return same ? name : read_text(reader, comdat.name);
}

static struct ltod_symbol convert(struct reader *reader,
                                  const struct stored_symbol *stored,
                                  const struct stored_extra *extra) {
  const char *name = read_text(reader, stored->name);
  uint32_t visibility = stored->flags & FLAG_VISIBILITY;
  reader->failed |= visibility > LTOD_PROTECTED;
  return (struct ltod_symbol){.name = name,
                              .comdat = read_comdat(reader, stored, name),
                              .section = extra->section.count
                                             ? read_text(reader, extra->section)
                                             : NULL,
                              .common_size = extra->common_size,
                              .common_alignment = extra->common_alignment,
                              .visibility = (enum ltod_visibility)visibility,
                              .undefined = stored->flags & FLAG_UNDEFINED,
                              .weak = stored->flags & FLAG_WEAK,
                              .common = stored->flags & FLAG_COMMON,
                              .function = stored->flags & FLAG_EXECUTABLE,
                              .may_omit = stored->flags & FLAG_MAY_OMIT};
}

static void read_symbols(struct reader *reader, struct ltod_symbols *out) {
  const struct stored_header *header = &reader->header;
  struct ltod_symbol *symbols =
      arena_alloc(reader->arena, header->symbols.count, sizeof *symbols);
  size_t next_extra = 0;
  for (size_t i = 0; i < header->symbols.count; i++) {
    struct stored_symbol stored;
    struct stored_extra extra = {0};
    read_item(reader, header->symbols, i, &stored, sizeof stored);
    if (stored.flags & FLAG_HAS_EXTRA)
      read_item(reader, header->extras, next_extra++, &extra, sizeof extra);
    if ((stored.flags & FLAG_GLOBAL) && !(stored.flags & FLAG_FORMAT_SPECIFIC))
      symbols[out->count++] = convert(reader, &stored, &extra);
  }
  out->symbols = symbols;
}

static void read_libraries(struct reader *reader, struct ltod_symbols *out) {
  struct range array = reader->header.libraries;
  const char **names = arena_alloc(reader->arena, array.count, sizeof *names);
  for (; out->library_count < array.count; out->library_count++) {
    struct range name;
    read_item(reader, array, out->library_count, &name, sizeof name);
    names[out->library_count] = read_text(reader, name);
  }
  out->libraries = names;
}

static bool read_header(struct span table, struct stored_header *header) {
  if (table.size < sizeof *header)
    return false;
  memcpy(header, table.data, sizeof *header);
  return header->version == TABLE_VERSION;
}

static struct span text_in(struct span strings, struct range range) {
  return fits(range, 1, strings)
             ? span_of(strings.data + range.offset, range.count)
             : span_of(NULL, 0);
}

bool symbol_table_is_current(const struct bitcode *bitcode) {
  struct stored_header header;
  return read_header(bitcode->symbol_table, &header) &&
         header.modules.count == bitcode->module_count &&
         span_equal(text_in(bitcode->string_table, header.producer),
                    span_of_text(LTOD_LLVM_VERSION));
}

struct span symbol_table_triple(struct span table, struct span strings) {
  struct stored_header header;
  return read_header(table, &header) ? text_in(strings, header.triple)
                                     : span_of(NULL, 0);
}

int symbol_table_read(struct span table, struct span strings,
                      struct arena *arena, struct ltod_symbols *out,
                      struct error *err) {
  enum { MOST_EXPANSION = 64 };
  struct reader reader = {table, strings, .arena = arena,
                          .budget =
                              (table.size + strings.size) * MOST_EXPANSION};
  *out = (struct ltod_symbols){0};
  reader.failed =
      !read_header(table, &reader.header) ||
      !fits(reader.header.symbols, sizeof(struct stored_symbol), table) ||
      !fits(reader.header.libraries, sizeof(struct range), table);
  if (!reader.failed) {
    read_symbols(&reader, out);
    read_libraries(&reader, out);
  }
  return reader.failed ? error_set(err, "the bitcode's symbol table is corrupt")
                       : 0;
}
