// The ELF model gives back the bytes that LLVM wrote, and refuses damaged
// files.
#include "common/formats/elf_object.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>

// An object with a section and a symbol for each function.
static struct span assemble(struct arena *arena, const char *triple,
                            uint32_t functions) {
  g_autoptr(GString) text = g_string_new(".globl absolute\nabsolute = 7\n");
  for (uint32_t i = 0; i < functions; i++)
    g_string_append_printf(
        text, ".section .text.f%u,\"ax\"\n.globl f%u\nf%u: ret\n", i, i, i);
  g_string_append(text, ".data\n.long f0 + 4\n");
  g_autofree char *path = NULL;
  g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
  assert_true(g_file_set_contents(path, text->str, -1, NULL));
  g_autofree char *object = g_strconcat(path, ".o", NULL);
  g_autofree char *command =
      g_strdup_printf(LLVM_TOOLS "/llvm-mc -filetype=obj -triple=%s %s -o %s",
                      triple, path, object);
  int status = -1;
  assert_true(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL));
  assert_int_equal(status, 0);
  char *data = NULL;
  size_t size = 0;
  assert_true(g_file_get_contents(object, &data, &size, NULL));
  g_unlink(object);
  g_unlink(path);
  return arena_take(arena, g_bytes_new_take(data, size));
}

static struct elf parse(struct arena *arena, struct span file) {
  struct elf elf;
  struct error err;
  assert_int_equal(elf_parse(file, arena, &elf, &err), 0);
  return elf;
}

TEST(an_object_with_no_edit_keeps_its_bytes) {
  static const char *const triples[] = {"x86_64-linux", "i386-linux",
                                        "aarch64-linux"};
  g_autoptr(arena_t) arena = arena_new();
  for (size_t i = 0; i < G_N_ELEMENTS(triples); i++) {
    struct span file = assemble(arena, triples[i], 3);
    struct elf elf = parse(arena, file);
    assert_true(span_equal(arena_take(arena, elf_write(&elf)), file));
  }
}

TEST(more_sections_than_a_symbol_can_index) {
  g_autoptr(arena_t) arena = arena_new();
  struct span file = assemble(arena, "x86_64-linux", 70000);
  struct elf elf = parse(arena, file);
  const struct elf_symbol *last = &elf.symbols.at[elf.symbols.count - 1];
  assert_string_equal(elf.sections.at[last->section].name, ".text.f69999");
  assert_int_equal(elf.symbols.at[1].section, ELF_RESERVED(SHN_ABS));
  assert_true(span_equal(arena_take(arena, elf_write(&elf)), file));
}

TEST(a_relocation_must_name_a_symbol) {
  g_autoptr(arena_t) arena = arena_new();
  struct elf elf = parse(arena, assemble(arena, "x86_64-linux", 1));
  struct elf_reloc *reloc = elf_find(&elf, ".rela.data")->relocs.at;
  assert_int_equal(reloc->addend, 4);
  reloc->symbol = (uint32_t)elf.symbols.count;
  struct error err;
  assert_int_equal(
      elf_parse(arena_take(arena, elf_write(&elf)), arena, &elf, &err), -1);
}

TEST(every_truncation_is_refused) {
  g_autoptr(arena_t) arena = arena_new();
  struct span file = assemble(arena, "x86_64-linux", 2);
  struct elf elf;
  struct error err;
  while (file.size--)
    assert_int_equal(elf_parse(file, arena, &elf, &err), -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_object_with_no_edit_keeps_its_bytes),
      cmocka_unit_test(more_sections_than_a_symbol_can_index),
      cmocka_unit_test(a_relocation_must_name_a_symbol),
      cmocka_unit_test(every_truncation_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
