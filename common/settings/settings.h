// Settings: a flag, then LTOD_<NAME>, then the config file, then the default.
#pragma once

#include "common/base/arena.h"
#include "common/base/error.h"

G_BEGIN_DECLS

enum setting {
  SETTING_DIR,
  SETTING_LINKER,
  SETTING_FALLBACK,
  SETTING_PROGRESS,
  SETTING_HOT_COLD_THRESHOLD,
  SETTING_REUSE,
  SETTING_SERVER,
  SETTING_SERVER_CA,
  SETTING_SERVER_TOKEN,
  SETTING_JOBS,
  SETTING_VERIFY,
  SETTING_TIME_LIMIT,
  SETTING_SLOW_AFTER,
  SETTING_REMOTE,
  SETTING_REMOTE_INSTANCE,
  SETTING_REMOTE_PLATFORM,
  SETTING_REMOTE_HEADERS,
  SETTING_REMOTE_CA,
  SETTING_REMOTE_CERT,
  SETTING_REMOTE_KEY,
  SETTING_REMOTE_MODE,
  SETTING_REMOTE_JOBS,
  SETTING_REMOTE_TIMEOUT,
  SETTING_REMOTE_ACTION_TIMEOUT,
  SETTING_REMOTE_BUILD_ID,
  SETTING_CORES,
  SETTING_MEMORY,
  SETTING_JOB_MEMORY,
  SETTING_CACHE_SIZE,
  SETTING_HISTORY_SIZE,
  SETTING_IDLE_TIMEOUT,
  SETTING_LISTEN,
  SETTING_LISTEN_CERT,
  SETTING_LISTEN_KEY,
  SETTING_LISTEN_TOKENS,
  SETTING_METRICS_FILE,
  SETTING_COUNT,
};

// Who acts on a setting. A daemon that a link starts inherits only its own.
enum setting_scope {
  SCOPE_CLIENT,
  SCOPE_LINK, // The client sends it with each link.
  SCOPE_DAEMON,
};

enum setting_type {
  SETTING_TYPE_TEXT,
  SETTING_TYPE_SECRET, // Text that is never shown.
  SETTING_TYPE_PATH,   // Made absolute.
  SETTING_TYPE_CHOICE, // `number` is the position among the choices.
  SETTING_TYPE_SWITCH,
  SETTING_TYPE_COUNT,
  SETTING_TYPE_BYTES,
  SETTING_TYPE_DURATION, // `number` is in milliseconds.
};

struct setting_info {
  const char *name;
  enum setting_scope scope;
  enum setting_type type;
  const char *initial;
  const char *help;
  const char *choices; // Separated by '|'.
};

extern const struct setting_info setting_table[SETTING_COUNT];

struct setting_value {
  const char *text; // Empty if the setting is off or automatic.
  uint64_t number;
  const char *origin; // NULL for the default.
};

struct settings {
  struct arena *arena;
  struct setting_value of[SETTING_COUNT];
};

// Sets the defaults. The values live in `arena`.
void settings_init(struct settings *settings, struct arena *arena);

// Sets the defaults, then reads the config file and the environment.
int settings_load(struct settings *settings, struct arena *arena,
                  struct error *err);

// Applies the text of a config file. `path` is for messages and relative paths.
int settings_parse(struct settings *settings, const char *path,
                   struct span text, struct error *err);

// Returns the setting, or -1. Letter case does not matter in `name`, and '-'
// stands for '_'. `origin` is for messages.
int settings_find(const char *name, const char *origin, struct error *err);

int settings_set(struct settings *settings, const char *name, const char *text,
                 const char *origin, struct error *err);

// Makes every setting a flag, --name=value, of a command line. `settings` must
// outlive the group.
GOptionGroup *settings_option_group(struct settings *settings);

static inline bool settings_has(const struct settings *settings,
                                enum setting setting) {
  return *settings->of[setting].text != '\0';
}

char *settings_variable(enum setting setting); // "LTOD_<NAME>"; free it.
char *settings_file_path(void);                // Free it.

// Writes the link's own settings as "name=value" into `out`, which has room for
// SETTING_COUNT, and returns their number. settings_import applies one.
size_t settings_export(const struct settings *settings, const char **out);
int settings_import(struct settings *settings, const char *assignment,
                    struct error *err);

G_END_DECLS
