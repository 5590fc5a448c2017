// How ld.ltod reads command lines, response files and linker scripts.
#include "client/ld/script.h"
#include "common/formats/response_file.h"
#include "tests/unit/unit.h"

static struct command parse(const char *line, struct arena *arena) {
  text_list words = {0};
  struct command command;
  response_file_split(span_of_text(line), arena, &words);
  command_parse(&command, words, arena);
  return command;
}

static void assert_list(text_list list, const char *expected) {
  g_autoptr(GString) joined = g_string_new(NULL);
  FOR_EACH (item, list)
    g_string_append_printf(joined, "[%s]", *item);
  assert_string_equal(joined->str, expected);
}

TEST(response_files_have_gnu_quoting) {
  g_autoptr(arena_t) arena = arena_new();
  assert_list(parse(" a\\ b 'c \"d' \"e\\\"\"f\n''", arena).config.arguments,
              "[a b][c \"d][e\"f][]");
}

TEST(values_may_be_joined_or_separate) {
  g_autoptr(arena_t) arena = arena_new();
  struct command command =
      parse("-ua -u b --undefined=c -entry d -wrap=e -oout -L x -Ly", arena);
  assert_list(command.config.kept, "[a][b][c][d][_init][_fini]");
  assert_list(command.config.wrapped, "[e]");
  assert_list(command.library_paths, "[x][y]");
  assert_string_equal(command.config.output, "out");
}

TEST(long_options_are_not_taken_for_letters) {
  g_autoptr(arena_t) arena = arena_new();
  struct command command = parse(
      "-export-dynamic -mllvm -x -soname -r -Ttext=0 -lto -shared", arena);
  assert_true(command.config.export_dynamic);
  assert_null(command.config.emulation);
  assert_false(command.has[ROLE_INPUT] || command.has[ROLE_SCRIPT]);
  assert_int_equal(command.config.output_kind, OUTPUT_SHARED);
}

TEST(lld_spellings_become_plugin_options) {
  g_autoptr(arena_t) arena = arena_new();
  assert_list(parse("--lto=full -plugin-opt=thinlto --lto-O3 --thinlto-jobs=2 "
                    "--thinlto-index-only --thinlto-index-only=x -mllvm=-y",
                    arena)
                  .config.lto_options,
              "[thinlto][O3][jobs=2][thinlto-index-only][thinlto-index-only=x]"
              "[-y][unifiedlto][no-thinlto]");
}

TEST(a_script_names_inputs) {
  g_autoptr(arena_t) arena = arena_new();
  struct command command = {arena};
  text_list inputs = {0};
  script_read(&command,
              span_of_text("/* x = y; */ OUTPUT_FORMAT(elf64-x86-64)\n"
                           "GROUP(/a/b-c.so, \"d e\" AS_NEEDED(-lf))"),
              &inputs);
  assert_list(inputs, "[/a/b-c.so][d e][-lf]");
}

TEST(a_script_assigns_and_keeps_symbols) {
  g_autoptr(arena_t) arena = arena_new();
  struct command command = {arena};
  text_list inputs = {0};
  script_read(
      &command,
      span_of_text(
          "ENTRY(a) SECTIONS { . = 16;/* d = e; */ *x/*.o(y) b = c+4; }"),
      &inputs);
  assert_list(command.config.assigned, "[b]");
  assert_list(command.config.kept, "[a][c]");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(response_files_have_gnu_quoting),
      cmocka_unit_test(values_may_be_joined_or_separate),
      cmocka_unit_test(long_options_are_not_taken_for_letters),
      cmocka_unit_test(lld_spellings_become_plugin_options),
      cmocka_unit_test(a_script_names_inputs),
      cmocka_unit_test(a_script_assigns_and_keeps_symbols),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
