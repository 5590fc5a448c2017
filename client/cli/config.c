// `ltod config`: the settings as this command's environment gives them.
#include "client/cli/cli.h"
#include "client/cli/json.h"
#include "common/base/display.h"

static const char *shown_value(const struct settings *settings,
                               enum setting setting) {
  bool secret = setting_table[setting].type == SETTING_TYPE_SECRET;
  return secret && settings_has(settings, setting) ? "(hidden)"
                                                   : settings->of[setting].text;
}

int config_command(struct cli *cli, struct error *err) {
  if (cli_parse(cli, NULL, err) < 0)
    return -1;
  int wanted = -1;
  if (cli->operands.count &&
      (wanted = settings_find(cli->operands.at[0], "config", err)) < 0)
    return -1;
  g_autoptr(json_t) all = json_object();
  for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
    const char *name = setting_table[setting].name;
    const char *value = shown_value(&cli->settings, setting);
    const char *origin = cli->settings.of[setting].origin ?: "default";
    if (wanted >= 0 && wanted != (int)setting)
      continue;
    json_object_set_new(all, name,
                        json_pack("{so so}", "value", json_of_text(value),
                                  "origin", json_of_text(origin)));
    if (!cli->json)
      display_line(stdout, "%-18s = %-24s # %s", name, value, origin);
  }
  if (cli->json)
    json_print(g_steal_pointer(&all));
  return 0;
}
