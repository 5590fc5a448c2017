// How ld.ltod reads command lines, response files and linker scripts.
#include "client/ld/libcalls.h"
#include "common/formats/response_file.h"
#include "client/ld/script.h"
#include "client/ld/versions.h"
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
  assert_list(parse(" a\\ b 'c \"d' \"e\\\"\"f\n''", arena).handover.arguments,
              "[a b][c \"d][e\"f][]");
}

TEST(values_may_be_joined_or_separate) {
  g_autoptr(arena_t) arena = arena_new();
  struct command command =
      parse("-ua -u b --undefined=c -entry d -wrap=e -oout -L x -Ly", arena);
  assert_list(command.handover.kept, "[a][b][c][d][_init][_fini]");
  assert_list(command.handover.wrapped, "[e]");
  assert_list(command.library_paths, "[x][y]");
  assert_string_equal(command.handover.output, "out");
}

TEST(long_options_are_not_taken_for_letters) {
  g_autoptr(arena_t) arena = arena_new();
  struct command command = parse(
      "-export-dynamic -mllvm -x -soname -r -Ttext=0 -lto -shared", arena);
  assert_true(command.handover.export_dynamic);
  assert_null(command.handover.emulation);
  assert_false(command.has[ROLE_INPUT] || command.has[ROLE_SCRIPT]);
  assert_int_equal(command.handover.output_kind, OUTPUT_SHARED);
}

TEST(lld_spellings_become_plugin_options) {
  g_autoptr(arena_t) arena = arena_new();
  assert_list(parse("--lto=full -plugin-opt=thinlto --lto-O3 --thinlto-jobs=2 "
                    "--thinlto-index-only --thinlto-index-only=x -mllvm=-y",
                    arena)
                  .handover.lto_options,
              "[thinlto][O3][jobs=2][thinlto-index-only][thinlto-index-only=x]"
              "[-y][unifiedlto][no-thinlto]");
}

TEST(a_script_of_inputs_suits_mold) {
  g_autoptr(arena_t) arena = arena_new();
  struct command command = {arena};
  text_list inputs = {0};
  script_read(&command, "libc.so",
              span_of_text("/* x = y; */ OUTPUT_FORMAT(elf64-x86-64)\n"
                           "GROUP(/a/b-c.so, \"d e\" AS_NEEDED(-lf))"),
              &inputs);
  assert_list(inputs, "[/a/b-c.so][d e][-lf]");
  assert_null(command.obstacles[LINKER_MOLD]);
}

TEST(a_script_assigns_and_keeps_symbols) {
  g_autoptr(arena_t) arena = arena_new();
  struct command command = {arena};
  text_list inputs = {0};
  script_read(
      &command, "layout",
      span_of_text(
          "ENTRY(a) SECTIONS { . = 16;/* d = e; */ *x/*.o(y) b = c+4; }"),
      &inputs);
  assert_list(command.handover.assigned, "[b]");
  assert_list(command.handover.kept, "[a][c]");
  assert_non_null(command.obstacles[LINKER_MOLD]);
}

TEST(old_mold_misreads_only_patterns_that_override_a_glob) {
  static const struct {
    const char *script;
    bool is_misread;
  } cases[] = {
      {"{ global: a*; local: ab; };", true},
      {"{ global : a*; local:ab; };", true},
      {"{ local: a*; global: ab*; };", true},
      {"A { a*; }; B { \"ab\"; } A;", true},
      {"A { a*; }; B { ab*; } A;", true},
      {"{ extern \"C++\" { n::*; }; local: _ZN1n1fEv; };", true},
      {"{ global: a*; ab; local: *; };", false},
      {"{ global: ab; local: a*; };", false},
      {"{ global: a*; local: ab*; };", false},
      {"{ global: *; local: ab; };", false},
      {"A { a*; local: _*; }; B { b*; c; local: _d; } A;", false},
      {"{ extern \"C++\" { n::*; }; local: f; };", false},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(arena_t) arena = arena_new();
    struct command command = {arena};
    versions_read(&command,
                  &(struct lexer){arena, span_of_text(cases[i].script)});
    versions_review(&command);
    if ((command.old_mold_obstacle != NULL) != cases[i].is_misread)
      fail_msg("%s", cases[i].script);
  }
}

TEST(libcalls_are_known_by_name_and_family) {
  assert_true(libcalls_contain("_Unwind_Resume"));
  assert_true(libcalls_contain("truncl"));
  assert_true(libcalls_contain("__atomic_load_16"));
  assert_false(libcalls_contain("printf"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(response_files_have_gnu_quoting),
      cmocka_unit_test(values_may_be_joined_or_separate),
      cmocka_unit_test(long_options_are_not_taken_for_letters),
      cmocka_unit_test(lld_spellings_become_plugin_options),
      cmocka_unit_test(a_script_of_inputs_suits_mold),
      cmocka_unit_test(a_script_assigns_and_keeps_symbols),
      cmocka_unit_test(old_mold_misreads_only_patterns_that_override_a_glob),
      cmocka_unit_test(libcalls_are_known_by_name_and_family),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
