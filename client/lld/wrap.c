#include "client/lld/wrap.h"

#include "common/formats/elf_file.h"

static bool is_wrapper(const char *symbol, const char *name) {
  return g_str_has_prefix(symbol, WRAPPER_PREFIX) &&
         g_str_equal(symbol + strlen(WRAPPER_PREFIX), name);
}

void wrap_list_removable(text_list wrapped, const struct ltod_symbols *symbols,
                         struct span resolutions, struct arena *arena,
                         text_list *out) {
  for (size_t i = 0; i < MIN(symbols->count, resolutions.size); i++) {
    if ((resolutions.data[i] & (LTOD_PREVAILING | LTOD_VISIBLE)) !=
        LTOD_PREVAILING)
      continue;
    FOR_EACH (name, wrapped)
      if (is_wrapper(symbols->symbols[i].name, *name))
        list_push(arena, *out, *name);
  }
}

bool wrap_is_missed(const char *name, lld_object_list objects) {
  bool is_called = false;
  FOR_EACH (object, objects) {
    struct elf_file file;
    if (!elf_file_open(object->data, &file))
      continue;
    struct elf_symbol_table symbols = elf_file_symbols(&file);
    for (size_t i = symbols.first_global; i < symbols.count; i++) {
      Elf64_Sym symbol;
      const char *found = elf_file_symbol(&symbols, i, &symbol);
      if (symbol.st_shndx == SHN_UNDEF)
        is_called |= g_str_equal(found, name);
      else if (is_wrapper(found, name))
        return false;
    }
  }
  return is_called;
}
