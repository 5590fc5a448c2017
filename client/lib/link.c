// The life of a link: its settings and options, its request, and its run.
#include "client/lib/link.h"

#include "client/lib/jobserver.h"
#include "common/base/mapping.h"

struct ltod_link *ltod_link_new(const char *output, ltod_report_fn *report,
                                void *context) {
  struct arena *arena = arena_new();
  struct ltod_link *link = arena_alloc(arena, 1, sizeof *link);
  link->arena = arena;
  link->output = arena_printf(arena, "%s", output);
  link->reporter = (struct reporter){report, context, g_get_monotonic_time()};
  link->inputs_by_path = g_hash_table_new(g_str_hash, g_str_equal);
  link->diagnostics_shown = g_hash_table_new(g_str_hash, g_str_equal);
  link_options_init(&link->options);
  connection_init(&link->connection, &link->settings);
  struct error err;
  if (settings_load(&link->settings, arena, &err) < 0) {
    reporter_fail(&link->reporter, &err);
    ltod_link_free(link);
    return NULL;
  }
  return link;
}

void ltod_link_free(struct ltod_link *link) {
  if (!link)
    return;
  connection_close(&link->connection);
  cleanup_finish(&link->cleanup);
  blobs_free(link->blobs);
  g_hash_table_unref(link->inputs_by_path);
  g_hash_table_unref(link->diagnostics_shown);
  arena_free(link->arena);
}

enum ltod_status ltod_link_set(struct ltod_link *link, const char *name,
                               const char *value) {
  struct error err;
  if (settings_set(&link->settings, name, value, "a flag", &err) < 0)
    return reporter_fail(&link->reporter, &err);
  return LTOD_OK;
}

void ltod_link_set_flags(struct ltod_link *link, unsigned flags) {
  link->flags = flags;
}

enum ltod_status ltod_link_unsupported(struct ltod_link *link,
                                       const char *reason) {
  if (!link->settings.of[SETTING_FALLBACK].number) {
    reporter_say(&link->reporter, LTOD_ERROR, "%s, and fallback is off",
                 reason);
    return LTOD_FAILED;
  }
  reporter_say(&link->reporter, LTOD_NOTICE,
               "%s; using the toolchain's own LTO", reason);
  link_report_fallback(link, reason);
  return LTOD_UNSUPPORTED;
}

enum ltod_status ltod_link_option(struct ltod_link *link, const char *option) {
  struct error err;
  if (link_options_parse(&link->options, option, link->arena, &err) < 0)
    return reporter_fail(&link->reporter, &err);
  const char *unsupported = g_steal_pointer(&link->options.unsupported);
  if (unsupported)
    return ltod_link_unsupported(
        link,
        arena_printf(link->arena, "ltod cannot %s (%s)", unsupported, option));
  return LTOD_OK;
}

struct blobs *link_blobs(struct ltod_link *link) {
  if (!link->blobs)
    link->blobs = blobs_new(settings_has(&link->settings, SETTING_SERVER));
  return link->blobs;
}

struct digest link_offer(struct ltod_link *link, const char *name,
                         struct span data) {
  struct content *content = arena_alloc(link->arena, 1, sizeof *content);
  content->name = arena_printf(link->arena, "%s", name);
  content->data = data;
  return blobs_offer(link_blobs(link), content);
}

int link_offer_file(struct ltod_link *link, const char *path, struct digest *id,
                    struct error *err) {
  GBytes *bytes = mapping_of_file(path, err);
  if (!bytes)
    return -1;
  *id = link_offer(link, path, arena_take(link->arena, bytes));
  return 0;
}

static int offer_option_files(struct ltod_link *link,
                              struct link_request *request, struct error *err) {
  for (enum option_file i = 0; i < OPTION_FILE_COUNT; i++) {
    const char *path = link->options.files[i];
    struct digest *id = link_options_digest(&link->options, i);
    struct error cause;
    if (!path || !*path)
      continue;
    if (link_offer_file(link, path, id, &cause) < 0)
      return error_set(err, "%s: %s", link_options_file_kind(i), cause.text);
    list_push(link->arena, request->option_files, (struct file){path, *id});
  }
  return 0;
}

static void list_settings(struct ltod_link *link,
                          struct link_request *request) {
  const char *all[SETTING_COUNT];
  size_t count = settings_export(&link->settings, all);
  // A shared server has its own farm, and must not learn the secrets of ours.
  bool is_shared = settings_has(&link->settings, SETTING_SERVER);
  for (size_t i = 0; i < count; i++)
    if (!is_shared || !g_str_has_prefix(all[i], "remote"))
      list_push(link->arena, request->settings, all[i]);
}

static int build_request(struct ltod_link *link, struct link_request *request,
                         struct error *err) {
  g_autofree char *directory = g_get_current_dir();
  *request = (struct link_request){
      .output = link->output,
      .directory = arena_printf(link->arena, "%s", directory),
      .shards = {link->shards.at, link->shards.count},
      .will_report = link->flags & LTOD_WILL_FINISH};
  if (link_options_finish(&link->options, &link->settings, err) < 0 ||
      offer_option_files(link, request, err) < 0 ||
      input_list_added(link, request, err) < 0)
    return -1;
  request->options = link->options.sent;
  request->elapsed_us =
      (uint64_t)(g_get_monotonic_time() - link->reporter.start_us);
  list_settings(link, request);
  return 0;
}

enum ltod_status ltod_link_run(struct ltod_link *link) {
  struct error err;
  struct link_request request;
  if (build_request(link, &request, &err) < 0 ||
      index_files_write_empty(link, &err) < 0)
    return reporter_fail(&link->reporter, &err);

  enum ltod_status status = LTOD_OK;
  if (request.inputs.count) {
    link->jobserver = jobserver_open(g_getenv("MAKEFLAGS"));
    request.metered = link->jobserver != NULL;
    status = exchange_link(link, &request);
    jobserver_close(g_steal_pointer(&link->jobserver));
  }
  if (status == LTOD_OK && objects_write_files(link, &err) < 0)
    return reporter_fail(&link->reporter, &err);
  return status;
}

bool ltod_link_makes_objects(const struct ltod_link *link) {
  const struct inspect_options *inspect = &link->options.sent.inspect;
  return inspect->emit == EMIT_OBJECTS && !inspect->object_list;
}
