// Makes a copy of an object with another symbol table. Symbols keep their
// numbers, so nothing else in the object changes.
#pragma once

#include "common/formats/elf_file.h"

struct symbol_editor {
  struct elf_file native;
  struct elf_symbol_table old;
  GArray *symbols;  // Of Elf64_Sym.
  GArray *sections; // Their section numbers, if the object needs that table.
  GByteArray *names;
  bool has_changed;
};

// Borrows `object`. Returns false, with nothing to release, unless it is ELF.
bool symbol_editor_init(struct symbol_editor *editor, struct span object);
void symbol_editor_fini(struct symbol_editor *editor);

// Whether any relocation refers to the symbol with this number.
bool symbol_editor_is_used(const struct symbol_editor *editor, size_t index);

// Returns the value for `st_name`.
uint32_t symbol_editor_add_name(struct symbol_editor *editor, const char *name);

// Appends a copy of the symbol at `index`, and returns the copy's number.
size_t symbol_editor_duplicate(struct symbol_editor *editor, size_t index);

// `symbol` must lie in no section.
void symbol_editor_replace(struct symbol_editor *editor, size_t index,
                           Elf64_Sym symbol);

GByteArray *symbol_editor_write(const struct symbol_editor *editor);
