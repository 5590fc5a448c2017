#include "common/settings/settings.h"
#include "tests/unit/unit.h"

static int parse(struct settings *settings, struct arena *arena,
                 const char *text, struct error *err) {
  settings_init(settings, arena);
  return settings_parse(settings, "/etc/app/config", span_of_text(text), err);
}

TEST(a_file_reads_the_same_however_it_was_saved) {
  static const char *const files[] = {
      "cache_size = 2G\nlinker = gold\n",
      "\uFEFFcache_size = 2G\r\nlinker = gold\r\n",
      "cache_size = 2G\rlinker = gold\r",
      "# Ours.\n[ltod]\n\n  Cache-Size=2 gb ; big\n\tLINKER : \"Gold\"",
      "LTOD_CACHE_SIZE='2048M'  # Large.\nLTOD_LINKER=gold  \n",
  };
  g_autoptr(arena_t) arena = arena_new();
  struct settings settings;
  struct error err;
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
    assert_int_equal(parse(&settings, arena, files[i], &err), 0);
    assert_int_equal(settings.of[SETTING_CACHE_SIZE].number, 2ULL << 30);
    assert_int_equal(settings.of[SETTING_LINKER].number, 2);
    assert_string_equal(settings.of[SETTING_LINKER].origin, "/etc/app/config");
    assert_null(settings.of[SETTING_JOBS].origin);
  }
}

TEST(an_error_names_the_file_the_line_and_the_cause) {
  static const char *const cases[][2] = {
      {"jobs = 2\njobs = many\n",
       "/etc/app/config: jobs is 'many', but must be a whole number up to "
       "1048576 (line 2)"},
      {"job = 2\n", "/etc/app/config: there is no setting 'job' (line 1)"},
      {"\njobs\n", "/etc/app/config: expected 'name = value' (line 2)"},
      {"dir = 'a #b'\n",
       "/etc/app/config: the quotes around the value of dir do not close "
       "before the comment or the line's end (line 1)"},
      {"memory = 1,5G\n", "/etc/app/config: memory is '1,5G', but must be a "
                          "size such as 500M or 2G (line 1)"},
  };
  g_autoptr(arena_t) arena = arena_new();
  struct settings settings;
  struct error err;
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    assert_int_equal(parse(&settings, arena, cases[i][0], &err), -1);
    assert_string_equal(err.text, cases[i][1]);
  }
}

TEST(a_relative_path_starts_at_the_file) {
  g_autoptr(arena_t) arena = arena_new();
  struct settings settings;
  struct error err;
  assert_int_equal(parse(&settings, arena, "dir = my cache#1", &err), 0);
  assert_string_equal(settings.of[SETTING_DIR].text, "/etc/app/my cache#1");
}

TEST(the_home_folder_is_spelt_as_in_a_shell) {
  static const char *const files[] = {"dir = ~", "dir = $HOME/",
                                      "dir = \"${HOME}//x/..\""};
  g_autoptr(arena_t) arena = arena_new();
  g_autofree char *home = g_canonicalize_filename(g_get_home_dir(), "/");
  struct settings settings;
  struct error err;
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
    assert_int_equal(parse(&settings, arena, files[i], &err), 0);
    assert_string_equal(settings.of[SETTING_DIR].text, home);
  }
}

TEST(only_a_link_s_own_settings_travel) {
  g_autoptr(arena_t) arena = arena_new();
  struct settings settings;
  struct error err;
  const char *sent[SETTING_COUNT];
  assert_int_equal(parse(&settings, arena, "time_limit=1.5m\ncores=9", &err),
                   0);
  assert_int_equal(settings_export(&settings, sent), 1);
  settings_init(&settings, arena);
  assert_int_equal(settings_import(&settings, sent[0], &err), 0);
  assert_int_equal(settings.of[SETTING_TIME_LIMIT].number, 90000);
  assert_int_equal(settings_import(&settings, "dir=/elsewhere", &err), -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_file_reads_the_same_however_it_was_saved),
      cmocka_unit_test(an_error_names_the_file_the_line_and_the_cause),
      cmocka_unit_test(a_relative_path_starts_at_the_file),
      cmocka_unit_test(the_home_folder_is_spelt_as_in_a_shell),
      cmocka_unit_test(only_a_link_s_own_settings_travel),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
