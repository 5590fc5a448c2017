// Changes the symbol table of an object where lld would need no change.
//
// The native linkers apply --wrap only to undefined symbols, and LTO may put a
// caller into the object that defines the wrapped name. Such an object gets two
// entries for the name: an undefined one for its relocations, and a defined
// one. The first object also defines the common symbols that no module does.
#include "client/plugin/plugin.h"

#include "client/plugin/symbol_editor.h"
#include "common/base/mapping.h"
#include "common/formats/response_file.h"

static void split_wrapped(struct symbol_editor *editor,
                          const struct plugin *plugin) {
  for (size_t i = editor->old.first_global; i < editor->old.count; i++) {
    Elf64_Sym symbol;
    const char *name = elf_file_symbol(&editor->old, i, &symbol);
    if (symbol.st_shndx == SHN_UNDEF ||
        !(traits_of(plugin, name) & TRAIT_WRAPPED) ||
        !symbol_editor_is_used(editor, i))
      continue;
    int type = ELF64_ST_TYPE(symbol.st_info) == STT_TLS ? STT_TLS : STT_NOTYPE;
    symbol_editor_duplicate(editor, i);
    symbol_editor_replace(
        editor, i,
        (Elf64_Sym){symbol.st_name, ELF64_ST_INFO(STB_GLOBAL, type)});
  }
}

// A definition takes the place of the object's reference, if there is one.
static void define_commons(struct symbol_editor *editor,
                           struct plugin *plugin) {
  static const uint8_t visibilities[] = {[LTOD_DEFAULT] = STV_DEFAULT,
                                         [LTOD_HIDDEN] = STV_HIDDEN,
                                         [LTOD_PROTECTED] = STV_PROTECTED};
  g_autoptr(GHashTable) positions = names_table_new();
  for (size_t i = editor->old.first_global; i < editor->old.count; i++) {
    Elf64_Sym symbol;
    g_hash_table_insert(positions,
                        (char *)elf_file_symbol(&editor->old, i, &symbol),
                        GSIZE_TO_POINTER(i));
  }
  FOR_EACH (common, plugin->merged_commons) {
    size_t index =
        GPOINTER_TO_SIZE(g_hash_table_lookup(positions, common->name));
    symbol_editor_replace(
        editor, index ?: symbol_editor_duplicate(editor, 0),
        (Elf64_Sym){symbol_editor_add_name(editor, common->name),
                    ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                    visibilities[common->visibility], SHN_COMMON,
                    MAX(common->common_alignment, 1), common->common_size});
  }
  plugin->merged_commons.count = 0;
}

const char *fix_symbols(struct plugin *plugin, const struct ltod_object *object,
                        struct error *err) {
  if (!plugin->config.wrapped.count && !plugin->merged_commons.count)
    return object->path;
  g_autoptr(GBytes) mapping = mapping_of_file(object->path, err);
  if (!mapping)
    return NULL;
  struct symbol_editor editor;
  if (!symbol_editor_init(&editor, span_of_bytes(mapping))) {
    error_format(
        err, false,
        "--wrap and unequal common symbols need a little-endian target");
    return NULL;
  }
  split_wrapped(&editor, plugin);
  if (editor.old.count && plugin->merged_commons.count)
    define_commons(&editor, plugin);
  g_autoptr(GByteArray) copy =
      editor.has_changed ? symbol_editor_write(&editor) : NULL;
  symbol_editor_fini(&editor);
  return copy ? inherited_file_new(span_of_array(copy), plugin->arena, err)
              : object->path;
}
