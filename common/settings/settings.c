#include "common/settings/settings.h"

#include "common/base/io.h"
#include "common/base/user.h"

#include <ini.h>
#include <sys/stat.h>

enum { CONFIG_LIMIT_BYTES = 1 << 20 };

struct unit {
  const char *names; // Separated by '|'.
  double factor;
};

static const struct unit byte_units[] = {{"|b", 1},
                                         {"k|kb|kib", 0x1p10},
                                         {"m|mb|mib", 0x1p20},
                                         {"g|gb|gib", 0x1p30},
                                         {"t|tb|tib", 0x1p40},
                                         {NULL, 0}};
static const struct unit time_units[] = {
    {"ms", 1}, {"|s|sec", 1e3}, {"m|min", 6e4}, {"h", 36e5}, {NULL, 0}};

// The position of `word` among `choices`, or -1.
static int find_choice(const char *choices, const char *word) {
  g_auto(GStrv) words = g_strsplit(choices, "|", -1);
  for (int i = 0; words[i]; i++)
    if (g_ascii_strcasecmp(words[i], word) == 0)
      return i;
  return -1;
}

static bool parse_amount(const char *text, const struct unit *unit,
                         uint64_t *number) {
  char *rest = NULL;
  double amount = g_ascii_strtod(text, &rest);
  rest += strspn(rest, " ");
  while (unit->names && find_choice(unit->names, rest) < 0)
    unit++;
  amount *= unit->factor;
  if (!g_ascii_isdigit(*text) || !unit->names || amount >= 0x1p62)
    return false;
  *number = (uint64_t)amount;
  return true;
}

// Returns what was expected instead of `text`, or NULL if it is good.
static const char *parse_value(const struct setting_info *info,
                               const char *text, uint64_t *number) {
  int choice = 0;
  switch (info->type) {
  case SETTING_TYPE_CHOICE:
    choice = find_choice(info->choices, text);
    *number = (uint64_t)choice;
    return choice < 0 ? info->choices : NULL;
  case SETTING_TYPE_SWITCH:
    choice = find_choice("0|1|false|true|no|yes|off|on", text);
    *number = (uint64_t)choice % 2;
    return choice < 0 ? "0 or 1" : NULL;
  case SETTING_TYPE_COUNT:
    return g_ascii_string_to_unsigned(text, 10, 0, 1 << 20, number, NULL)
               ? NULL
               : "a whole number up to 1048576";
  case SETTING_TYPE_BYTES:
    return parse_amount(text, byte_units, number) ? NULL
                                                  : "a size such as 500M or 2G";
  case SETTING_TYPE_DURATION:
    return parse_amount(text, time_units, number) ? NULL
                                                  : "a time such as 30s or 5m";
  default:
    return NULL;
  }
}

static char *absolute_path(const char *path, const char *base) {
  static const char *const homes[] = {"~", "$HOME", "${HOME}"};
  size_t size = strcspn(path, "/");
  for (size_t i = 0; i < G_N_ELEMENTS(homes); i++)
    if (span_equal(span_of(path, size), span_of_text(homes[i]))) {
      g_autofree char *home = user_home_dir();
      return g_canonicalize_filename(path + size + strspn(path + size, "/"),
                                     home);
    }
  return g_canonicalize_filename(path, base);
}

// Empty text stands for the default. Relative paths start at `base`.
static int assign(struct settings *settings, enum setting setting,
                  const char *text, const char *origin, const char *base,
                  struct error *err) {
  const struct setting_info *info = &setting_table[setting];
  g_autofree char *clean = g_strdup(*text ? text : info->initial);
  if (info->type == SETTING_TYPE_PATH && *text) {
    g_free(clean);
    clean = absolute_path(text, base);
  } else if (setting == SETTING_DIR) {
    g_free(clean);
    g_autofree char *caches = user_cache_dir();
    clean = g_build_filename(caches, "ltod", NULL);
  } else {
    g_strstrip(clean);
  }
  struct setting_value value = {
      .text = arena_text(settings->arena, span_of_text(clean)),
      .origin = *text ? arena_printf(settings->arena, "%s", origin) : NULL};
  const char *expected =
      *clean ? parse_value(info, clean, &value.number) : NULL;
  if (expected)
    return error_set(err, "%s: %s is '%s', but must be %s", origin, info->name,
                     clean, expected);
  settings->of[setting] = value;
  return 0;
}

int settings_find(const char *name, const char *origin, struct error *err) {
  g_autofree char *plain = g_strdelimit(g_ascii_strdown(name, -1), "-", '_');
  const char *bare = plain + (g_str_has_prefix(plain, "ltod_") ? 5 : 0);
  for (int i = 0; i < SETTING_COUNT; i++)
    if (strcmp(setting_table[i].name, bare) == 0)
      return i;
  return error_set(err, "%s: there is no setting '%s'", origin, name);
}

int settings_set(struct settings *settings, const char *name, const char *text,
                 const char *origin, struct error *err) {
  int setting = settings_find(name, origin, err);
  return setting < 0 ? -1 : assign(settings, setting, text, origin, NULL, err);
}

void settings_init(struct settings *settings, struct arena *arena) {
  struct error err;
  settings->arena = arena;
  for (int i = 0; i < SETTING_COUNT; i++)
    assign(settings, i, "", "default", NULL, &err);
}

static gboolean on_flag(const char *flag, const char *value, void *settings,
                        GError **error) {
  struct error err;
  if (settings_set(settings, flag + strlen("--"), value, flag, &err) == 0)
    return true;
  g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                      err.text);
  return false;
}

GOptionGroup *settings_option_group(struct settings *settings) {
  GOptionEntry entries[SETTING_COUNT + 1] = {0};
  for (int i = 0; i < SETTING_COUNT; i++) {
    char *flag = arena_printf(settings->arena, "%s", setting_table[i].name);
    entries[i] = (GOptionEntry){.long_name = g_strdelimit(flag, "_", '-'),
                                .flags = G_OPTION_FLAG_FILENAME,
                                .arg = G_OPTION_ARG_CALLBACK,
                                .arg_data = (void *)on_flag,
                                .description = setting_table[i].help,
                                .arg_description = "VALUE"};
  }
  GOptionGroup *group = g_option_group_new(
      "settings", "Settings:", "Show the settings", settings, NULL);
  g_option_group_add_entries(group, entries);
  return group;
}

struct parse {
  struct settings *settings;
  const char *path;
  struct error *err;
  bool failed;
};

static int on_entry(void *context, const char *section, const char *name,
                    const char *value) {
  (void)section; // Sections only group lines for the reader.
  struct parse *parse = context;
  if (parse->failed)
    return 0;
  size_t size = strlen(value);
  bool quoted = *value == '"' || *value == '\'';
  if (quoted && (size == 1 || value[size - 1] != *value)) {
    parse->failed = true;
    error_format(parse->err, false,
                 "%s: the quotes around the value of %s do not close before "
                 "the comment or the line's end",
                 parse->path, name);
    return 0;
  }
  g_autofree char *text =
      quoted ? g_strndup(value + 1, size - 2) : g_strdup(value);
  g_autofree char *base = g_path_get_dirname(parse->path);
  int setting = settings_find(name, parse->path, parse->err);
  parse->failed = setting < 0 || assign(parse->settings, setting, text,
                                        parse->path, base, parse->err) < 0;
  return !parse->failed;
}

static int refuse_size(const char *path, struct error *err) {
  return error_set(err, "%s: a config file may have 1 MiB at most", path);
}

int settings_parse(struct settings *settings, const char *path,
                   struct span text, struct error *err) {
  if (text.size > CONFIG_LIMIT_BYTES)
    return refuse_size(path, err);
  if (text.size && memchr(text.data, 0, text.size))
    return error_set(err, "%s: not UTF-8 text; save it as UTF-8", path);
  // Debian's inih takes these at run time. An indented line is then a setting
  // of its own, and a long token fits on its line.
  ini_allow_multiline = false;
  ini_use_stack = false;
  ini_max_line = ini_initial_alloc = (int)text.size + 3;
  ini_inline_comment_prefixes = ";#";
  struct parse parse = {settings, path, err, false};
  g_autoptr(GString) lines =
      g_string_new_len((const char *)text.data, (gssize)text.size);
  g_string_replace(lines, "\r\n", "\n", 0);
  int line =
      ini_parse_string(g_strdelimit(lines->str, "\r", '\n'), on_entry, &parse);
  if (parse.failed)
    return error_set(err, "%s (line %d)", err->text, line);
  return line ? error_set(err, "%s: expected 'name = value' (line %d)", path,
                          line)
              : 0;
}

char *settings_variable(enum setting setting) {
  g_autofree char *name = g_ascii_strup(setting_table[setting].name, -1);
  return g_strconcat("LTOD_", name, NULL);
}

char *settings_file_path(void) {
  const char *chosen = g_getenv("LTOD_CONFIG");
  if (chosen && *chosen)
    return absolute_path(chosen, NULL);
  g_autofree char *configs = user_config_dir();
  return g_build_filename(configs, "ltod", "config", NULL);
}

static int read_file(struct settings *settings, struct error *err) {
  const char *chosen = g_getenv("LTOD_CONFIG");
  g_autofree char *path = settings_file_path();
  struct stat status = {0};
  bool is_absent = stat(path, &status) < 0;
  if (strcmp(path, "/dev/null") == 0 || (is_absent && !(chosen && *chosen)))
    return 0;
  if (status.st_size > CONFIG_LIMIT_BYTES)
    return refuse_size(path, err);
  g_autoptr(GBytes) text = io_read_file(path, err);
  return text ? settings_parse(settings, path, span_of_bytes(text), err) : -1;
}

int settings_load(struct settings *settings, struct arena *arena,
                  struct error *err) {
  settings_init(settings, arena);
  if (read_file(settings, err) < 0)
    return -1;
  for (int i = 0; i < SETTING_COUNT; i++) {
    g_autofree char *variable = settings_variable(i);
    const char *value = g_getenv(variable);
    if (value && assign(settings, i, value, variable, NULL, err) < 0)
      return -1;
  }
  return 0;
}

size_t settings_export(const struct settings *settings, const char **out) {
  size_t count = 0;
  for (int i = 0; i < SETTING_COUNT; i++)
    if (setting_table[i].scope == SCOPE_LINK && settings->of[i].origin)
      out[count++] = arena_printf(settings->arena, "%s=%s",
                                  setting_table[i].name, settings->of[i].text);
  return count;
}

int settings_import(struct settings *settings, const char *assignment,
                    struct error *err) {
  g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
  int setting = parts[0] ? settings_find(parts[0], "the link", err) : -1;
  if (setting < 0 || !parts[1] || setting_table[setting].scope != SCOPE_LINK)
    return error_set(err, "the link has a setting that this daemon lacks");
  return assign(settings, setting, parts[1], "the link", NULL, err);
}
