// Also `ltod history`, which lists them.
#include "client/cli/links.h"

#include "client/cli/ask.h"
#include "client/cli/json.h"
#include "common/base/display.h"

static int list_links(const struct cli *cli, struct cache_dir *cache,
                      struct link_ids *ids, struct error *err) {
  int rc = ask_cache(cli, cache, err);
  *ids = rc == 0 ? history_list(cache, cli->arena) : (struct link_ids){0};
  return MIN(rc, 0);
}

static bool has_output(const struct link_record *link, const char *name) {
  g_autofree char *base = g_path_get_basename(link->output);
  g_autofree char *joined =
      g_path_is_absolute(link->output)
          ? g_strdup(link->output)
          : g_build_filename(link->directory, link->output, NULL);
  g_autofree char *path = g_canonicalize_filename(joined, "/");
  g_autofree char *wanted = g_canonicalize_filename(name, NULL);
  return g_str_equal(name, base) || g_str_equal(name, link->output) ||
         g_str_equal(wanted, path);
}

static bool matches(const struct cache_dir *cache, uint64_t id, size_t age,
                    const char *name) {
  uint64_t number = 0;
  if (g_str_equal(name, "last"))
    return age == 0;
  if (g_str_equal(name, "previous"))
    return age == 1;
  if (g_ascii_string_to_unsigned(name, 10, 0, UINT64_MAX, &number, NULL))
    return id == number;
  g_autoptr(arena_t) arena = arena_new();
  struct error ignored;
  struct link_record link;
  return history_read(cache, id, arena, &link, &ignored) == 0 &&
         has_output(&link, name);
}

int links_find(const struct cli *cli, const char *name,
               struct link_record *link, struct error *err) {
  auto_cache_dir cache;
  struct link_ids ids;
  if (list_links(cli, &cache, &ids, err) < 0)
    return -1;
  for (size_t age = 0; age < ids.newest_first.count; age++)
    if (matches(&cache, ids.newest_first.at[age], age, name ?: "last"))
      return history_read(&cache, ids.newest_first.at[age], cli->arena, link,
                          err);
  if (!ids.newest_first.count)
    return error_set(err, "no link has been recorded in %s",
                     cli->settings.of[SETTING_DIR].text);
  return error_set(err, "the history has no link '%s'; see 'ltod history'",
                   name);
}

static struct amount start_of(const struct link_record *link) {
  struct amount start = {""};
  struct tm local;
  time_t seconds = (time_t)(link->started_unix_us / G_USEC_PER_SEC);
  if (localtime_r(&seconds, &local))
    strftime(start.text, sizeof start.text, "%F %T", &local);
  return start;
}

void links_print_heading(const struct link_record *link) {
  display_line(stdout, "Link %ju: %s (%s, %s, %s)", link->id, link->output,
               link->outcome, display_time(link->wall_us).text,
               start_of(link).text);
  if (*link->fallback)
    display_line(stdout, "The toolchain's own LTO did this link: %s",
                 link->fallback);
  if (*link->error)
    display_line(stdout, "Error: %s", link->error);
}

int history_command(struct cli *cli, struct error *err) {
  int count = 20;
  const GOptionEntry options[] = {{"count", 'n', 0, G_OPTION_ARG_INT, &count,
                                   "Show this many links (20)", "N"},
                                  {NULL}};
  if (cli_parse(cli, options, err) < 0)
    return -1;
  if (count < 1)
    cli_misused(cli, "--count must be at least 1");
  auto_cache_dir cache;
  struct link_ids ids;
  if (list_links(cli, &cache, &ids, err) < 0)
    return -1;
  g_autoptr(json_t) all = json_array();
  if (!cli->json)
    display_line(stdout, "%6s  %-19s  %-9s  %11s  %8s  %7s  %s", "LINK",
                 "STARTED", "OUTCOME", "TIME", "COMPILED", "OBJECTS", "OUTPUT");
  for (size_t age = MIN(ids.newest_first.count, (size_t)count); age--;) {
    g_autoptr(arena_t) arena = arena_new();
    struct link_record link;
    if (history_read(&cache, ids.newest_first.at[age], arena, &link, err) < 0) {
      display_line(stderr, "ltod: %s", err->text);
    } else if (cli->json) {
      link.jobs.count = link.plan.samples.count = 0;
      json_t *json = json_of_record(&link_record_schema, &link);
      json_object_del(json, "plan");
      json_object_del(json, "jobs");
      json_array_append_new(all, json);
    } else {
      display_line(stdout, "%6ju  %-19s  %-9s  %11s  %8ju  %7u  %s", link.id,
                   start_of(&link).text, link.outcome,
                   display_time(link.wall_us).text, link.counters.compiled,
                   link.objects, link.output);
    }
  }
  if (cli->json)
    json_print(g_steal_pointer(&all));
  return 0;
}
