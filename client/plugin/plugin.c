// The hooks that mold, gold and GNU ld call, and the ways out of a link.
#include "client/plugin/plugin.h"

#include "common/formats/response_file.h"
#include "common/settings/install.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

// The hooks take no context.
static struct plugin the_plugin;

static void flush_error(struct plugin *plugin) {
  g_autofree char *text = g_steal_pointer(&plugin->last_error);
  if (text)
    ltod_report_to_stderr(LD_PROGRAM, LTOD_ERROR, text);
}

// The linkers' own `message` cuts text short, or prints it on standard output.
static void on_report(void *context, enum ltod_severity severity,
                      const char *text) {
  struct plugin *plugin = context;
  flush_error(plugin);
  if (severity == LTOD_WARNING && plugin->config.fatal_warnings)
    severity = LTOD_ERROR;
  plugin->has_failed |= severity == LTOD_ERROR;
  if (severity == LTOD_ERROR)
    plugin->last_error = g_strdup(text);
  else
    ltod_report_to_stderr(LD_PROGRAM, severity, text);
}

enum ltod_status plugin_fail(struct plugin *plugin, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  on_report(plugin, LTOD_ERROR, text);
  return LTOD_FAILED;
}

// `error` is for the history, and NULL if the link has not failed.
static void close_link(struct plugin *plugin, const char *error) {
  if (plugin->link)
    ltod_link_finish(plugin->link, error);
  ltod_link_free(g_steal_pointer(&plugin->link));
}

// Returns only if it cannot replace the linker.
static enum ltod_status restart_with_toolchain(struct plugin *plugin) {
  text_list arguments = {0};
  FOR_EACH (argument, plugin->config.arguments)
    list_push(plugin->arena, arguments, *argument);
  list_push(plugin->arena, arguments, RESTART_WITH_TOOLCHAIN);
  close_link(plugin, NULL);
  g_autofree char *program = install_path("bin/" LD_PROGRAM);
  struct error err;
  response_file_exec(program, arguments, plugin->arena, &err);
  return plugin_fail(plugin, "%s", err.text);
}

// gold opens inputs until it has no descriptor left. So it runs under a lower
// limit than the hooks do.
static void share_descriptors(const struct plugin *plugin, bool is_our_turn) {
  enum { RESERVED = 24 };
  struct rlimit limit;
  if (plugin->config.linker != LINKER_GOLD ||
      getrlimit(RLIMIT_NOFILE, &limit) < 0 || limit.rlim_max < 2 * RESERVED)
    return;
  limit.rlim_cur = limit.rlim_max - (is_our_turn ? 0 : RESERVED);
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Ends a hook. gold ignores what a hook returns, so only a message can fail it.
static enum ld_plugin_status conclude(struct plugin *plugin,
                                      enum ltod_status status) {
  enum { LONGEST_MESSAGE = 900 };
  if (status == LTOD_UNSUPPORTED)
    status = restart_with_toolchain(plugin);
  share_descriptors(plugin, false);
  if (status == LTOD_OK && !plugin->has_failed)
    return LDPS_OK;
  close_link(plugin, plugin->last_error ?: "");
  if (plugin->last_error && strlen(plugin->last_error) > LONGEST_MESSAGE)
    flush_error(plugin);
  plugin->calls.message(LDPL_FATAL, "ltod: %s",
                        plugin->last_error ? plugin->last_error
                                           : "the link failed");
  return LDPS_ERR;
}

enum ltod_status plugin_open_link(struct plugin *plugin) {
  static const char *const relocations[] = {
      [OUTPUT_EXECUTABLE] = "relocation=static",
      [OUTPUT_PIE] = "relocation=pic",
      [OUTPUT_SHARED] = "relocation=pic",
      [OUTPUT_RELOCATABLE] = "relocation=module"};
  const struct plugin_config *config = &plugin->config;
  if (plugin->link)
    return LTOD_OK;
  if (!(plugin->link = ltod_link_new(config->output, on_report, plugin)))
    return LTOD_FAILED;
  // With -r, mold ends without a word to its plugin.
  if (config->linker != LINKER_MOLD ||
      config->output_kind != OUTPUT_RELOCATABLE)
    ltod_link_set_flags(plugin->link, LTOD_WILL_FINISH);
  enum ltod_status status =
      ltod_link_option(plugin->link, relocations[config->output_kind]);
  // As with LLVMgold: these linkers ignore an address-significance table, or
  // fail on it.
  if (status == LTOD_OK)
    status = ltod_link_option(plugin->link, "no-addrsig");
  FOR_EACH (option, config->lto_options)
    if (status == LTOD_OK)
      status = ltod_link_option(plugin->link, *option);
  return status;
}

static enum ltod_status add_objects(struct plugin *plugin) {
  const struct ltod_object *objects = NULL;
  size_t count = ltod_link_objects(plugin->link, &objects);
  for (size_t i = 0; i < count; i++) {
    if (!objects[i].size)
      continue;
    struct error err;
    const char *path = fix_symbols(plugin, &objects[i], &err);
    if (!path)
      return plugin_fail(plugin, "%s", err.text);
    if (plugin->calls.add_input_file(path) != LDPS_OK)
      return plugin_fail(plugin, "the linker rejects %s", path);
    list_push(plugin->arena, plugin->added_paths,
              arena_text(plugin->arena, span_of_text(path)));
  }
  return LTOD_OK;
}

static enum ltod_status optimize(struct plugin *plugin) {
  if (decisions_read(plugin) != LTOD_OK)
    return LTOD_FAILED;
  commons_merge(plugin);
  resolve_modules(plugin);
  enum ltod_status status = ltod_link_run(plugin->link);
  if (status != LTOD_OK || plugin->has_failed)
    return status;
  if (!ltod_link_makes_objects(plugin->link)) {
    // The interface has no way to say that the work is complete.
    close_link(plugin, NULL);
    _exit(0);
  }
  return add_objects(plugin);
}

static enum ld_plugin_status on_claim(const struct ld_plugin_input_file *file,
                                      int *claimed) {
  *claimed = false;
  share_descriptors(&the_plugin, true);
  return conclude(&the_plugin, claim_file(&the_plugin, file, claimed));
}

static enum ld_plugin_status on_all_symbols_read(void) {
  struct plugin *plugin = &the_plugin;
  plugin->has_run = true;
  share_descriptors(plugin, true);
  enum ltod_status status = plugin->modules.count ? optimize(plugin) : LTOD_OK;
  return conclude(plugin,
                  status == LTOD_OK ? mold_add_natives(plugin) : status);
}

static enum ld_plugin_status on_cleanup(void) {
  struct plugin *plugin = &the_plugin;
  struct error err;
  if (!plugin->has_failed && *plugin->config.dependency_file &&
      dependencies_prune(plugin, &err) < 0)
    ltod_report_to_stderr(LD_PROGRAM, LTOD_WARNING, err.text);
  if (plugin->config.linker == LINKER_MOLD)
    close_link(plugin, NULL);
  return LDPS_OK;
}

// The GNU linkers clean up after an error too, and only their status tells.
static void on_linker_exit(int status, void *plugin) {
  close_link(plugin, status ? "" : NULL);
}

// mold runs itself again for a plugin that does not ask for this version.
static void agree_on_version(ld_plugin_get_api_version get_api_version) {
  const char *linker = NULL;
  const char *version = NULL;
  get_api_version("ltod", LTOD_VERSION, LAPI_V0, LAPI_V1, &linker, &version);
}

static void take_entry(struct linker_calls *calls,
                       const struct ld_plugin_tv *entry, const char **option) {
  switch (entry->tv_tag) {
  case LDPT_OPTION:
    *option = entry->tv_u.tv_string;
    break;
  case LDPT_MESSAGE:
    calls->message = entry->tv_u.tv_message;
    break;
  case LDPT_ADD_SYMBOLS:
    calls->add_symbols = entry->tv_u.tv_add_symbols;
    break;
  case LDPT_GET_SYMBOLS_V2:
    if (!calls->get_symbols)
      calls->get_symbols = entry->tv_u.tv_get_symbols;
    break;
  case LDPT_GET_SYMBOLS_V3:
    calls->get_symbols = entry->tv_u.tv_get_symbols;
    break;
  case LDPT_GET_VIEW:
    calls->get_view = entry->tv_u.tv_get_view;
    break;
  case LDPT_RELEASE_INPUT_FILE:
    calls->release_input_file = entry->tv_u.tv_release_input_file;
    break;
  case LDPT_ADD_INPUT_FILE:
    calls->add_input_file = entry->tv_u.tv_add_input_file;
    break;
  case LDPT_GET_API_VERSION:
    agree_on_version(entry->tv_u.tv_get_api_version);
    break;
  case LDPT_REGISTER_CLAIM_FILE_HOOK:
    entry->tv_u.tv_register_claim_file(on_claim);
    break;
  case LDPT_REGISTER_ALL_SYMBOLS_READ_HOOK:
    entry->tv_u.tv_register_all_symbols_read(on_all_symbols_read);
    break;
  case LDPT_REGISTER_CLEANUP_HOOK:
    entry->tv_u.tv_register_cleanup(on_cleanup);
    break;
  default:
    break;
  }
}

LTOD_API enum ld_plugin_status onload(struct ld_plugin_tv *entries) {
  struct plugin *plugin = &the_plugin;
  const char *option = "";
  plugin->arena = arena_new();
  plugin->archives = g_hash_table_new(g_str_hash, g_str_equal);
  for (; entries->tv_tag != LDPT_NULL; entries++)
    take_entry(&plugin->calls, entries, &option);
  struct error err;
  if (plugin_config_receive(option, plugin->arena, &plugin->config, &err) < 0)
    return conclude(plugin,
                    plugin_fail(plugin,
                                "only " LD_PROGRAM " can load this plugin: %s",
                                err.text));
  traits_init(plugin);
  if (plugin->config.linker != LINKER_MOLD)
    on_exit(on_linker_exit, plugin);
  return conclude(plugin, LTOD_OK);
}
