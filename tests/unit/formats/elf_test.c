// The ELF model survives being written and read, and refuses damaged files.
#include "common/formats/elf_object.h"
#include "tests/unit/unit.h"

enum { STRINGS = 1, SYMBOLS, FIRST_TEXT };

// An object with a section and a symbol for each function.
static struct elf with_functions(struct arena *arena, uint32_t count) {
  struct elf elf = {
      .machine = EM_X86_64, .strings = STRINGS, .symtab = SYMBOLS};
  list_push(arena, elf.sections, (struct elf_section){""});
  list_push(arena, elf.sections, (struct elf_section){".strtab", SHT_STRTAB});
  list_push(arena, elf.sections,
            (struct elf_section){".symtab", SHT_SYMTAB, STRINGS});
  list_push(arena, elf.symbols, (struct elf_symbol){""});
  for (uint32_t i = 0; i < count; i++) {
    const char *name = arena_printf(arena, ".text.f%u", i);
    list_push(
        arena, elf.sections,
        (struct elf_section){name, SHT_PROGBITS, .data = span_of_text("\xc3")});
    list_push(arena, elf.symbols,
              (struct elf_symbol){name + strlen(".text."),
                                  .section = FIRST_TEXT + i,
                                  .info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC)});
  }
  return elf;
}

static int write_and_parse(struct arena *arena, struct elf *elf) {
  struct error err;
  return elf_parse(arena_take(arena, elf_write(elf)), arena, elf, &err);
}

TEST(more_sections_than_a_symbol_can_index) {
  enum { COUNT = 70000 };
  g_autoptr(arena_t) arena = arena_new();
  struct elf elf = with_functions(arena, COUNT);
  elf.symbols.at[1].section = ELF_RESERVED(SHN_ABS);
  for (int round = 0; round < 2; round++) {
    assert_int_equal(write_and_parse(arena, &elf), 0);
    assert_int_equal(elf.sections.count, FIRST_TEXT + COUNT + 1);
    assert_int_equal(elf.symbols.at[1].section, ELF_RESERVED(SHN_ABS));
    for (uint32_t i = 1; i < COUNT; i++)
      assert_int_equal(elf.symbols.at[i + 1].section, FIRST_TEXT + i);
    assert_string_equal(elf.symbols.at[COUNT].name, "f69999");
  }
}

TEST(a_relocation_must_name_a_symbol) {
  g_autoptr(arena_t) arena = arena_new();
  struct elf elf = with_functions(arena, 1);
  struct elf_section rela = {".rela.text.f0", SHT_RELA, SYMBOLS, FIRST_TEXT};
  list_push(arena, rela.relocs, (struct elf_reloc){0, R_X86_64_PC32, 1, -4});
  list_push(arena, elf.sections, rela);
  assert_int_equal(write_and_parse(arena, &elf), 0);
  struct elf_reloc *reloc =
      elf.sections.at[elf.sections.at[FIRST_TEXT].rela].relocs.at;
  assert_int_equal(reloc->addend, -4);
  reloc->symbol = 2;
  assert_int_equal(write_and_parse(arena, &elf), -1);
}

TEST(every_truncation_is_refused) {
  g_autoptr(arena_t) arena = arena_new();
  struct elf elf = with_functions(arena, 2);
  struct span file = arena_take(arena, elf_write(&elf));
  struct error err;
  while (file.size--)
    assert_int_equal(elf_parse(file, arena, &elf, &err), -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(more_sections_than_a_symbol_can_index),
      cmocka_unit_test(a_relocation_must_name_a_symbol),
      cmocka_unit_test(every_truncation_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
