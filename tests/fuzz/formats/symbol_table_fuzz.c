// Reads the symbols of bitcode, of a fat object, or of a native object.
#include "common/formats/elf_file.h"
#include "common/formats/symbol_table.h"

static void read_native(struct span file) {
  struct elf_file native;
  if (!elf_file_open(file, &native))
    return;
  struct elf_symbol_table symbols = elf_file_symbols(&native);
  Elf64_Sym symbol;
  for (size_t i = 0; i < symbols.count; i++)
    g_assert(strlen(elf_file_symbol(&symbols, i, &symbol)) < file.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(arena_t) arena = arena_new();
  struct bitcode bitcode;
  struct ltod_symbols table;
  struct error err;
  read_native(span_of(data, size));
  if (bitcode_read(bitcode_find(span_of(data, size)), &bitcode, &err) < 0)
    return 0;
  bitcode_is_newer(&bitcode);
  symbol_table_is_current(&bitcode);
  symbol_table_read(bitcode.symbol_table, bitcode.string_table, arena, &table,
                    &err);
  return 0;
}
