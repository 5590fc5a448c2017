// Reads the symbol table that LLVM stores in bitcode (its "irsymtab").
#pragma once

#include "common/base/arena.h"
#include "common/formats/bitcode.h"

#include <ltod/ltod.h>

G_BEGIN_DECLS

// Whether our LLVM would use the stored table as it is. If not, it builds
// another from the modules, whose symbols may differ.
bool symbol_table_is_current(const struct bitcode *bitcode);

// Gives the symbols that a linker resolves, in their order. The result depends
// on nothing but `arena`.
int symbol_table_read(struct span table, struct span strings,
                      struct arena *arena, struct ltod_symbols *out,
                      struct error *err);

// The target triple, within `strings`. It is empty if the table has none.
struct span symbol_table_triple(struct span table, struct span strings);

G_END_DECLS
