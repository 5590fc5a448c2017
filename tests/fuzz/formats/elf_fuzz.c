// Whatever parses as an object can be written, and then parses to the same.
#include "common/formats/elf_object.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(arena_t) arena = arena_new();
  struct error err;
  struct elf first;
  struct elf second;
  if (elf_parse(span_of(data, size), arena, &first, &err) < 0)
    return 0;
  struct span written = arena_take(arena, elf_write(&first));
  g_assert(elf_parse(written, arena, &second, &err) == 0);
  g_assert(second.symbols.count == first.symbols.count);
  for (size_t i = 0; i < first.symbols.count; i++)
    g_assert(g_str_equal(first.symbols.at[i].name, second.symbols.at[i].name));
  for (size_t i = 0; i < first.sections.count; i++)
    g_assert(
        g_str_equal(first.sections.at[i].name, second.sections.at[i].name));
  return 0;
}
