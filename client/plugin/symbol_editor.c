#include "client/plugin/symbol_editor.h"

bool symbol_editor_init(struct symbol_editor *editor, struct span object) {
  *editor = (struct symbol_editor){0};
  const struct elf_file *native = &editor->native;
  if (!elf_file_open(object, &editor->native))
    return false;
  editor->old = elf_file_symbols(native);
  guint count = (guint)editor->old.count;
  editor->symbols = g_array_new(false, false, sizeof(Elf64_Sym));
  g_array_set_size(editor->symbols, count);
  for (guint i = 0; i < count; i++)
    elf_file_symbol(&editor->old, i,
                    &g_array_index(editor->symbols, Elf64_Sym, i));
  struct span extended = elf_file_contents(
      native, elf_file_section_of_type(native, SHT_SYMTAB_SHNDX));
  editor->sections = g_array_new(false, true, sizeof(uint32_t));
  g_array_append_vals(editor->sections, extended.data,
                      (guint)(extended.size / sizeof(uint32_t)));
  g_array_set_size(editor->sections, count);
  editor->names = g_byte_array_new();
  span_append(editor->names, editor->old.names);
  return true;
}

void symbol_editor_fini(struct symbol_editor *editor) {
  g_array_unref(editor->symbols);
  g_array_unref(editor->sections);
  g_byte_array_unref(editor->names);
}

// An entry has two words, or three with an addend. The second has the symbol.
static bool table_uses(const struct elf_file *native, size_t section,
                       size_t symbol) {
  uint32_t type = elf_file_section(native, section).sh_type;
  if (type != SHT_REL && type != SHT_RELA)
    return false;
  struct span table = elf_file_contents(native, section);
  size_t word = native->is_32_bit ? sizeof(Elf32_Word) : sizeof(Elf64_Xword);
  size_t step = word * (type == SHT_REL ? 2 : 3);
  for (size_t at = 0; at + step <= table.size; at += step) {
    uint64_t info = 0;
    memcpy(&info, table.data + at + word, word);
    if ((native->is_32_bit ? ELF32_R_SYM(info) : ELF64_R_SYM(info)) == symbol)
      return true;
  }
  return false;
}

bool symbol_editor_is_used(const struct symbol_editor *editor, size_t index) {
  for (size_t i = 1; i < editor->native.section_count; i++)
    if (table_uses(&editor->native, i, index))
      return true;
  return false;
}

uint32_t symbol_editor_add_name(struct symbol_editor *editor,
                                const char *name) {
  uint32_t offset = editor->names->len;
  span_append(editor->names, span_of(name, strlen(name) + 1));
  return offset;
}

size_t symbol_editor_duplicate(struct symbol_editor *editor, size_t index) {
  Elf64_Sym symbol = g_array_index(editor->symbols, Elf64_Sym, index);
  uint32_t section = g_array_index(editor->sections, uint32_t, index);
  g_array_append_val(editor->symbols, symbol);
  g_array_append_val(editor->sections, section);
  editor->has_changed = true;
  return editor->symbols->len - 1;
}

void symbol_editor_replace(struct symbol_editor *editor, size_t index,
                           Elf64_Sym symbol) {
  g_array_index(editor->symbols, Elf64_Sym, index) = symbol;
  g_array_index(editor->sections, uint32_t, index) = 0;
  editor->has_changed = true;
}

// The new contents go at the end of the file, so nothing else moves.
static void replace_section(const struct elf_file *native, GByteArray *file,
                            size_t index, struct span contents) {
  static const uint8_t padding[8];
  span_append(file, span_of(padding, -(size_t)file->len % sizeof padding));
  uint32_t narrow[] = {file->len, contents.size};
  uint64_t wide[] = {file->len, contents.size};
  span_append(file, contents);
  uint8_t *headers = file->data + native->header.e_shoff;
  if (native->is_32_bit)
    memcpy(headers + (index * sizeof(Elf32_Shdr)) +
               offsetof(Elf32_Shdr, sh_offset),
           narrow, sizeof narrow);
  else
    memcpy(headers + (index * sizeof(Elf64_Shdr)) +
               offsetof(Elf64_Shdr, sh_offset),
           wide, sizeof wide);
}

static GByteArray *pack_symbols(const struct symbol_editor *editor) {
  GByteArray *table = g_byte_array_new();
  for (guint i = 0; i < editor->symbols->len; i++) {
    Elf64_Sym wide = g_array_index(editor->symbols, Elf64_Sym, i);
    Elf32_Sym narrow = {wide.st_name, wide.st_value, wide.st_size,
                        wide.st_info, wide.st_other, wide.st_shndx};
    span_append(table, editor->native.is_32_bit
                           ? span_of(&narrow, sizeof narrow)
                           : span_of(&wide, sizeof wide));
  }
  return table;
}

GByteArray *symbol_editor_write(const struct symbol_editor *editor) {
  const struct elf_file *native = &editor->native;
  size_t extended = elf_file_section_of_type(native, SHT_SYMTAB_SHNDX);
  g_autoptr(GByteArray) table = pack_symbols(editor);
  GByteArray *file = g_byte_array_new();
  span_append(file, native->file);
  replace_section(native, file, editor->old.section, span_of_array(table));
  replace_section(native, file,
                  elf_file_section(native, editor->old.section).sh_link,
                  span_of_array(editor->names));
  if (extended)
    replace_section(native, file, extended,
                    span_of(editor->sections->data,
                            editor->sections->len * sizeof(uint32_t)));
  return file;
}
