// Changes the symbol table of an object where lld would need no change.
//
// The native linkers apply --wrap only to undefined symbols, and LTO may put a
// caller into the object that defines the wrapped name. Such an object gets two
// entries for the name: an undefined one for its relocations, and a defined
// one. The first object also defines the common symbols that no module does.
#include "client/plugin/plugin.h"

#include "client/ld/response_file.h"
#include "client/lib/mapping.h"
#include "proto/bitcode/native.h"

struct editor {
  struct native native;
  struct native_symbols old;
  GArray *symbols;  // Of Elf64_Sym.
  GArray *sections; // Their section numbers, if the object needs that table.
  GByteArray *names;
  bool has_changed;
};

static bool is_relocated_against(const struct native *native, size_t symbol) {
  for (size_t i = 1; i < native->section_count; i++) {
    if (native_section(native, i).sh_type != SHT_RELA)
      continue;
    struct span table = native_contents(native, i);
    Elf64_Rela entry;
    for (size_t at = 0; at + sizeof entry <= table.size; at += sizeof entry) {
      memcpy(&entry, table.data + at, sizeof entry);
      if (ELF64_R_SYM(entry.r_info) == symbol)
        return true;
    }
  }
  return false;
}

static void append_symbol(struct editor *editor, Elf64_Sym symbol,
                          uint32_t section) {
  g_array_append_val(editor->symbols, symbol);
  g_array_append_val(editor->sections, section);
  editor->has_changed = true;
}

static void split_wrapped(struct editor *editor, const struct plugin *plugin) {
  for (size_t i = editor->old.first_global; i < editor->old.count; i++) {
    Elf64_Sym symbol;
    const char *name = native_symbol(&editor->old, i, &symbol);
    if (symbol.st_shndx == SHN_UNDEF ||
        !(traits_of(plugin, name) & TRAIT_WRAPPED) ||
        !is_relocated_against(&editor->native, i))
      continue;
    append_symbol(editor, symbol, g_array_index(editor->sections, uint32_t, i));
    g_array_index(editor->sections, uint32_t, i) = 0;
    g_array_index(editor->symbols, Elf64_Sym, i) = (Elf64_Sym){
        symbol.st_name,
        ELF64_ST_INFO(STB_GLOBAL, ELF64_ST_TYPE(symbol.st_info) == STT_TLS
                                      ? STT_TLS
                                      : STT_NOTYPE)};
  }
}

static void define_common(struct editor *editor,
                          const struct ltod_symbol *common) {
  static const uint8_t visibilities[] = {[LTOD_DEFAULT] = STV_DEFAULT,
                                         [LTOD_HIDDEN] = STV_HIDDEN,
                                         [LTOD_PROTECTED] = STV_PROTECTED};
  Elf64_Sym symbol = {editor->names->len,
                      ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                      visibilities[common->visibility],
                      SHN_COMMON,
                      MAX(common->common_alignment, 1),
                      common->common_size};
  span_append(editor->names, span_of(common->name, strlen(common->name) + 1));
  for (size_t i = editor->old.first_global; i < editor->old.count; i++) {
    Elf64_Sym reference;
    if (strcmp(native_symbol(&editor->old, i, &reference), common->name) == 0) {
      g_array_index(editor->symbols, Elf64_Sym, i) = symbol;
      editor->has_changed = true;
      return;
    }
  }
  append_symbol(editor, symbol, 0);
}

// The new contents go at the end of the file, so nothing else moves.
static void replace_section(const struct editor *editor, GByteArray *file,
                            size_t index, struct span contents) {
  static const uint8_t padding[8];
  span_append(file, span_of(padding, -(size_t)file->len % sizeof padding));
  Elf64_Shdr header = native_section(&editor->native, index);
  header.sh_offset = file->len;
  header.sh_size = contents.size;
  span_append(file, contents);
  memcpy(file->data + editor->native.header.e_shoff + (index * sizeof header),
         &header, sizeof header);
}

static const char *write_copy(const struct editor *editor, struct arena *arena,
                              struct error *err) {
  const struct native *native = &editor->native;
  size_t count = editor->symbols->len;
  size_t extended = native_section_of_type(native, SHT_SYMTAB_SHNDX);
  g_autoptr(GByteArray) file = g_byte_array_new();
  span_append(file, native->file);
  replace_section(editor, file, editor->old.section,
                  span_of(editor->symbols->data, count * sizeof(Elf64_Sym)));
  replace_section(editor, file,
                  native_section(native, editor->old.section).sh_link,
                  span_of_array(editor->names));
  if (extended)
    replace_section(editor, file, extended,
                    span_of(editor->sections->data, count * sizeof(uint32_t)));
  return inherited_file_new(span_of_array(file), arena, err);
}

static void editor_init(struct editor *editor) {
  const struct native *native = &editor->native;
  editor->old = native_symbols(native);
  guint count = (guint)editor->old.count;
  struct span extended =
      native_contents(native, native_section_of_type(native, SHT_SYMTAB_SHNDX));
  editor->symbols = g_array_new(false, false, sizeof(Elf64_Sym));
  editor->sections = g_array_new(false, true, sizeof(uint32_t));
  editor->names = g_byte_array_new();
  g_array_append_vals(editor->symbols, editor->old.entries.data, count);
  g_array_append_vals(editor->sections, extended.data,
                      (guint)(extended.size / sizeof(uint32_t)));
  g_array_set_size(editor->sections, count);
  span_append(editor->names, editor->old.names);
}

static void editor_fini(struct editor *editor) {
  g_array_unref(editor->symbols);
  g_array_unref(editor->sections);
  g_byte_array_unref(editor->names);
}

const char *amend_object(struct plugin *plugin,
                         const struct ltod_object *object, struct error *err) {
  if (!plugin->handover.wrapped.count && !plugin->merged_commons.count)
    return object->path;
  g_autoptr(GBytes) mapping = mapping_of_file(object->path, err);
  if (!mapping)
    return NULL;
  struct editor editor = {0};
  if (!native_open(span_of_bytes(mapping), &editor.native)) {
    error_format(err, false,
                 "--wrap and unequal common symbols need a 64-bit "
                 "little-endian target");
    return NULL;
  }
  editor_init(&editor);
  split_wrapped(&editor, plugin);
  if (editor.old.count) {
    FOR_EACH (common, plugin->merged_commons)
      define_common(&editor, common);
    plugin->merged_commons.count = 0;
  }
  const char *path = editor.has_changed
                         ? write_copy(&editor, plugin->arena, err)
                         : object->path;
  editor_fini(&editor);
  return path;
}
